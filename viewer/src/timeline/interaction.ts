/** What the pointer does on the timeline. */
import { computed, signal } from '@preact/signals';
import { FRAME_IS_STARTUP } from '../api/timeline';
import { clamp } from '../base/numbers';
import { chooseFrameSet, goToCrash, goToMessage, goToSample, selectRange } from '../state/actions';
import { shownStack } from '../state/sampling';
import * as selection from '../state/selection';
import { traceEnd } from '../state/trace';
import { dropTurns } from '../state/turns';
import { jumpTo, pan, setFollowing, view, zoom, zoomTo } from '../state/view';
import type { Drag, Gestures, Point } from '../widgets/gestures';
import { type Hit, hitTest } from './hit';
import { RULER_HEIGHT } from './layout';
import { paneAt } from './rows';
import { Scene } from './scene';

const EDGE_REACH = 5;

export const timelineWidth = signal(0);
const pointer = signal<Point | null>(null);

const scene = computed(() => new Scene(view.value, timelineWidth.value));

/** It follows the view and the pictures too, so it stays right under a pointer that rests. */
export const hovered = computed(
  () => pointer.value && (hitTest(scene.value, pointer.value) ?? null),
);

/** Where the keys zoom about. */
export const pointerShare = (): number =>
  pointer.value ? pointer.value.x / timelineWidth.value : 0.5;

/** From an edge of the range, it moves that edge. */
function dragRange(from: Point): Drag {
  const [range, start] = [selection.range.value, scene.value];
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

function select(hit: Hit | undefined): void {
  dropTurns();
  selection.pointedTime.value = null;
  shownStack.value = null;
  if (hit?.kind === 'zone') {
    if (hit.item[3] === 1) selection.zone.value = hit.place;
  } else if (hit?.kind === 'frame') {
    chooseFrameSet(hit.set);
    const single = hit.item[2] === 1 && !(hit.item[4] & FRAME_IS_STARTUP);
    selectRange(hit, single ? hit.item[3] : null);
  } else if (hit?.kind === 'mark') {
    const [time, , severity, , text, stack = 0] = hit.item;
    goToMessage({ time, track: hit.track, text, stack });
    if (severity >= 0) selection.panel.value = 'messages';
  } else if (hit?.kind === 'sample') {
    goToSample(hit.begin, hit.track, hit.item[2]);
  } else if (hit?.kind === 'state' && hit.item[2] === 'crash') {
    const [time, , , signal, open_zones, stack = 0] = hit.item;
    goToCrash({ time, track: hit.owner, signal, open_zones, stack });
  } else if (hit?.kind === 'time') selectRange(null);
  else selection.zone.value = null;
  if (hit && hit.kind !== 'time') setFollowing(false);
}

/** Zooming to a band that fills the view would show no more of it, so that zooms in by a step. */
function zoomInto(hit: Hit | undefined, x: number): void {
  const merged = hit?.kind === 'zone' ? hit.item[3] > 1 : hit?.kind === 'frame' && hit.item[2] > 1;
  if (!hit || hit.end === hit.begin || (merged && hit.end - hit.begin > view.value.span / 2))
    jumpTo(view.value.zoomed(1 / 8, x / timelineWidth.value));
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
  click: (at) => select(hitTest(scene.value, at)),
  doubleClick: (at) => zoomInto(hitTest(scene.value, at), at.x),
};
