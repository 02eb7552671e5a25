/** What the pointer does on the timeline. */
import { computed, signal } from '@preact/signals';
import { formatTime } from '../base/format';
import { clamp } from '../base/numbers';
import { fromKinds, type Hit, type Row } from '../plugin/kind';
import { clearQueue, selectRange } from '../state/actions';
import { pointedTime, selectedRange, selectedSpan, shownStack } from '../state/selection';
import { traceEnd } from '../state/trace';
import { jumpTo, pan, setFollowing, view, zoom, zoomTo } from '../state/view';
import { momentRange, Scene } from '../tiles/scene';
import type { Drag, Gestures, Point } from '../widgets/gestures';
import { RULER_HEIGHT, stripsOf } from './layout';
import { headHeight, paneAt, rowAt, rowUnderRuler } from './rows';

const EDGE_REACH = 5;

export const timelineWidth = signal(0);
const pointer = signal<Point | null>(null);

const scene = computed(() => new Scene(view.value, timelineWidth.value));

function hitInRow(now: Scene, row: Row, { x, y }: Point): Hit | undefined {
  if (row.type !== 'track') return row.type === 'own' ? row.source.hit(now, row, x) : undefined;
  // Several may share the levels.
  return stripsOf(row)
    .filter(({ top, bottom }) => y >= row.top + top && y < row.top + bottom)
    .map(({ strip, top }) => strip.hit(now, row, { x, y: y - row.top - top }))
    .find(Boolean);
}

function hitAt({ x, y }: Point): Hit | undefined {
  const [now, row] = [scene.value, rowAt(y)];
  if (y < RULER_HEIGHT) return { ...momentRange(now.time(x)), card: formatTime(now.time(x)) };
  if (y < headHeight.value) return rowUnderRuler.value?.hit(now, rowUnderRuler.value, x);
  if (!row) return undefined;
  const layers = fromKinds((kind) => kind.hitOverRow);
  return layers.reduce((under, hit) => hit(now, row, x, under), hitInRow(now, row, { x, y }));
}

/** It follows the view and the tiles too, so it stays right under a pointer that rests. */
export const hovered = computed(() => pointer.value && hitAt(pointer.value));

/** Where the keys zoom about. */
export const pointerShare = (): number =>
  pointer.value ? pointer.value.x / timelineWidth.value : 0.5;

/** From an edge of the range, it moves that edge. */
function dragRange(from: Point): Drag {
  const [range, start] = [selectedRange.value, scene.value];
  const near = (time: number) => Math.abs(start.x(time) - from.x) <= EDGE_REACH;
  const timeAt = (x: number) => clamp(scene.value.time(x), 0, traceEnd.value);
  const anchor =
    range && near(range.begin)
      ? range.end
      : range && near(range.end)
        ? range.begin
        : timeAt(from.x);
  setFollowing(false);
  return {
    move({ x }) {
      const time = timeAt(x);
      selectRange(
        time === anchor ? null : { begin: Math.min(anchor, time), end: Math.max(anchor, time) },
      );
    },
  };
}

function select(at: Point): void {
  const hit = hitAt(at);
  clearQueue();
  pointedTime.value = null;
  shownStack.value = null;
  if (at.y < RULER_HEIGHT) selectRange(null);
  else if (hit?.select) hit.select();
  else selectedSpan.value = null;
  if (hit && at.y >= RULER_HEIGHT) setFollowing(false);
}

/** Zooming to a band that fills the view would show no more of it, so that zooms in by a step. */
function zoomInto(at: Point): void {
  const hit = hitAt(at);
  if (!hit || hit.end === hit.begin || (hit.merged && hit.end - hit.begin > view.value.span / 2))
    jumpTo(view.value.zoomed(1 / 8, at.x / timelineWidth.value));
  else zoomTo(hit);
}

export const timelineGestures: Gestures = {
  hover: (at) => (pointer.value = at),
  zoom: (factor, { x }) => zoom(factor, x / timelineWidth.value),
  scroll({ x, y }, at) {
    if (x !== 0) pan(x / timelineWidth.value);
    paneAt(at.y).scrollBy(y);
  },
  drag(from, other) {
    if (other || from.y < RULER_HEIGHT) return dragRange(from);
    return {
      move(_, by) {
        if (by.x !== 0) pan(-by.x / timelineWidth.value);
        paneAt(from.y).scrollBy(-by.y);
      },
    };
  },
  click: select,
  doubleClick: zoomInto,
};
