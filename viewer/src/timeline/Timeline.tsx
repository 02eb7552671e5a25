/**
 * The timeline: one canvas, the rows' names beside it, and a scroll bar. The parts that change at
 * every redraw are components of their own, so that a redraw renders little else.
 */
import { computed } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { plural } from '../base/format';
import { Slot } from '../plugin/kind';
import { arrangement } from '../state/arrangement';
import { view } from '../state/view';
import { cancelledCaches, slowRequests, tileFailure, waitingCaches } from '../tiles/cache';
import { Empty, Progress } from '../widgets/Answer';
import { Canvas } from '../widgets/Canvas';
import { listenToWheel } from '../widgets/gestures';
import type { Pen } from '../widgets/pen';
import { Tooltip } from '../widgets/Tooltip';
import { useSize } from '../widgets/use-size';
import { hovered, timelineGestures, timelineWidth } from './interaction';
import { paintTimeline } from './paint';
import { RowHeads } from './RowHeads';
import { layout, type Pane, paneAt, panes, rowUnderRuler, timelineHeight } from './rows';
import { rulerOrigin } from './ticks';

const origin = computed(() => rulerOrigin(view.value).label);
const rulerRowName = computed(() => rowUnderRuler.value?.label);
const busy = computed(() => waitingCaches.value > 0);
const isEmpty = computed(() => layout.value.scrolling.length + layout.value.pinned.length === 0);

/** As text, so that moving within one span paints nothing. */
const hoveredSpan = computed(() => JSON.stringify(hovered.value?.span ?? null));

const paint = (pen: Pen) =>
  paintTimeline(pen, hoveredSpan.value === 'null' ? undefined : hovered.peek()?.span);

const Hover = () => hovered.value && <Tooltip>{hovered.value.card}</Tooltip>;

function SlowRows() {
  const [slow, cancelled] = [slowRequests.value, cancelledCaches.value];
  if (slow[0])
    return <Progress job={slow[0].job} cancel={() => slow.forEach(({ cancel }) => cancel())} />;
  return (
    cancelled.length > 0 && (
      <span>
        Some rows have not been read.
        <button onClick={() => cancelled.forEach((cache) => cache.resume())}>Read on</button>
      </span>
    )
  );
}

function Notes() {
  const filter = arrangement.filter.value;
  return (
    <>
      {isEmpty.value && filter && (
        <Empty title={`No thread or plot matches “${filter}”`}>
          <button onClick={() => (arrangement.filter.value = '')}>Clear the filter</button>
        </Empty>
      )}
      {isEmpty.value && !filter && (
        <Empty title="Nothing has been recorded">
          Mark code with <code>LAPSE_ZONE("name")</code>, and check that recording is not suspended.
        </Empty>
      )}
      <div class="timeline-notes">
        <SlowRows />
        {tileFailure.value && <span class="caution">{tileFailure.value}</span>}
        <Slot of="timelineNotes" />
      </div>
    </>
  );
}

function ScrollBar({ of: pane, label }: { of: Pane; label: string }) {
  const element = useRef<HTMLDivElement>(null);
  const [position, range] = [pane.scrolled.value, pane.range.value];
  const [top, bottom] = [pane.top.value, pane.bottom.value];
  useLayoutEffect(() => {
    if (element.current) element.current.scrollTop = position;
  }, [position, range]);
  return (
    <div
      ref={element}
      class="timeline-scroll"
      tabIndex={range > 0 ? 0 : -1}
      aria-label={label}
      style={{ top: `${top}px`, height: `${Math.max(bottom - top, 0)}px` }}
      onScroll={({ currentTarget }) => {
        if (Math.abs(currentTarget.scrollTop - pane.scrolled.value) >= 1)
          pane.position.value = currentTarget.scrollTop;
      }}
    >
      <div style={{ height: `calc(100% + ${range}px)` }} />
    </div>
  );
}

/** A scroll bar may not show until it is used, and a row that was pinned must not seem gone. */
function MorePinned() {
  const pane = panes.pinned;
  const hidden = pane.range.value > 0 && layout.value.pinned.filter((row) => !pane.shows(row));
  if (!hidden || !hidden[0]) return null;
  const next = hidden.find(({ top }) => top > pane.scrolled.value) ?? hidden[0];
  return (
    <button
      class="more-pinned"
      style={{ top: `${pane.bottom.value}px` }}
      onClick={() => (pane.position.value = next.top)}
    >
      {plural(hidden.length, 'more pinned row')}
    </button>
  );
}

export function Timeline() {
  const gutter = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  useLayoutEffect(() => {
    if (gutter.current)
      listenToWheel(gutter.current, () => ({ scroll: ({ y }, at) => paneAt(at.y).scrollBy(y) }));
    return size.subscribe(({ width, height }) => {
      timelineWidth.value = width;
      timelineHeight.value = height;
    });
  }, []);
  return (
    <section class="timeline" aria-label="Timeline" aria-busy={busy}>
      <div ref={gutter} class="gutter">
        <div class="ruler-origin" title="The ruler counts from here">
          {origin}
        </div>
        {rulerRowName.value && <div class="ruler-row-name">{rulerRowName.value}</div>}
        <RowHeads />
      </div>
      <div ref={box} class="canvas-box">
        <Canvas label="Zones over time" paint={paint} gestures={() => timelineGestures} />
        <Notes />
      </div>
      <MorePinned />
      <ScrollBar of={panes.pinned} label="Scroll the pinned rows" />
      <ScrollBar of={panes.scrolling} label="Scroll the rows" />
      <Hover />
    </section>
  );
}
