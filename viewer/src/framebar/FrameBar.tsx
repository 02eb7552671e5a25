/** A bar for each frame, with a view of its own: the way to find a slow frame and go there. */
import { computed, signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Frame, type FrameBar as Bar, frameOf } from '../api/frames';
import * as actions from '../state/actions';
import { attempt } from '../state/notices';
import { frameSet, frameSetId } from '../state/selection';
import { contents, frameSetLabel, processName } from '../state/trace';
import { following, setFollowing } from '../state/view';
import { Canvas } from '../widgets/Canvas';
import { Select } from '../widgets/controls';
import type { Drag, Gestures, Point } from '../widgets/gestures';
import { IconButton } from '../widgets/Icon';
import type { Pen } from '../widgets/pen';
import { Tooltip } from '../widgets/Tooltip';
import { useSize } from '../widgets/use-size';
import { bars, barWidth, heldStrip, placedStrip, strip } from './bars';
import { FrameCard } from './FrameCard';
import { paintFrameBar, runEdges } from './paint';
import { keptWithin, zoomedStrip } from './strip';

const pointerX = signal<number | null>(null);
const dragged = signal<[number, number] | null>(null);

const barsBetween = (from: number, to: number) =>
  bars.value.list.filter(([number]) => runEdges(number)[1] > from && runEdges(number)[0] <= to);

const hovered = computed(() =>
  pointerX.value === null ? undefined : barsBetween(pointerX.value, pointerX.value)[0],
);

function worstOf([number, begin, end, flags]: Bar): Frame {
  return frameOf(number, begin, end, flags);
}

function panBy(pixels: number): void {
  const [{ first, pitch }, set] = [strip.value, frameSet.value];
  setFollowing(false);
  heldStrip.value = null;
  if (set)
    placedStrip.value = keptWithin({ first: first + pixels / pitch, pitch }, set, barWidth.value);
}

function dragFrames(from: Point): Drag {
  return {
    move: ({ x }) => (dragged.value = [from.x, x]),
    end({ x }) {
      const chosen = barsBetween(Math.min(from.x, x), Math.max(from.x, x));
      const [first, last] = [chosen[0], chosen.at(-1)];
      if (first && last) actions.goToRange({ begin: first[5], end: last[6] });
      dragged.value = null;
    },
  };
}

const gestures: Gestures = {
  hover(at) {
    pointerX.value = at?.x ?? null;
    heldStrip.value = at && following.value ? strip.value : null;
  },
  zoom(factor, { x }) {
    if (!frameSet.value) return;
    placedStrip.value = zoomedStrip(strip.value, factor, x, frameSet.value, barWidth.value);
    heldStrip.value = null;
  },
  scroll: ({ x, y }) => panBy(x || y),
  drag(from, other) {
    setFollowing(false);
    return other ? { move: (_, by) => panBy(-by.x) } : dragFrames(from);
  },
  click({ x }) {
    const [bar] = barsBetween(x, x);
    if (bar) actions.goToFrame(worstOf(bar));
  },
};

const paint = (pen: Pen) => paintFrameBar(pen, hovered.value, dragged.value);

function Hover() {
  return (
    hovered.value && (
      <Tooltip>
        <FrameCard frame={worstOf(hovered.value)} among={hovered.value[4]} />
      </Tooltip>
    )
  );
}

function SetChooser() {
  const { frame_sets: sets, processes } = contents.value;
  const options = sets.map((set) => {
    const owner = processes.length > 1 ? ` (${processName(set.process) ?? ''})` : '';
    return [set.id, frameSetLabel(set) + owner] as const;
  });
  return (
    <Select
      label="Frame set"
      value={frameSetId.value}
      options={options}
      onChange={actions.chooseFrameSet}
    />
  );
}

export function FrameBar() {
  const picture = useRef<HTMLDivElement>(null);
  const size = useSize(picture);
  useLayoutEffect(() => size.subscribe(({ width }) => (barWidth.value = width)), []);
  return (
    <section class="frame-bar" aria-label="Frame bar">
      <div class="gutter">
        <SetChooser />
        <div class="buttons">
          <IconButton
            icon="left"
            label="Previous frame"
            shortcut="Q"
            onClick={() => attempt(actions.stepFrame('previous'))}
          />
          <IconButton
            icon="right"
            label="Next frame"
            shortcut="E"
            onClick={() => attempt(actions.stepFrame('next'))}
          />
          <button
            class="quiet"
            title="Go to the worst frame (X)"
            onClick={() => attempt(actions.goToWorstFrame())}
          >
            Worst frame
          </button>
        </div>
      </div>
      <div ref={picture} class="picture">
        <Canvas label="Frame times" paint={paint} gestures={() => gestures} />
      </div>
      <Hover />
    </section>
  );
}
