/** A bar for each frame, with a view of its own: the way to find a slow frame and go there. */
import { computed, signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { goToRange } from '../../state/actions';
import { attempt } from '../../state/overlays';
import { processSuffix } from '../../state/trace';
import { following, setFollowing } from '../../state/view';
import { Canvas } from '../../widgets/Canvas';
import { Select } from '../../widgets/controls';
import type { Drag, Gestures, Point } from '../../widgets/gestures';
import { IconButton } from '../../widgets/Icon';
import type { Pen } from '../../widgets/pen';
import { Tooltip } from '../../widgets/Tooltip';
import { useSize } from '../../widgets/use-size';
import { worstOf } from './api';
import { bars, barWidth, heldViewport, placedViewport, viewport } from './bars';
import { FrameCard } from './FrameCard';
import { paintFrameBar, runEdges } from './paint-bars';
import {
  chooseFrameSet,
  frameSet,
  frameSetId,
  frameSetLabel,
  frameSets,
  goToFrame,
  goToWorstFrame,
  stepFrame,
} from './state';
import { keptWithin, zoomedViewport } from './viewport';

const pointerX = signal<number | null>(null);
const dragged = signal<[number, number] | null>(null);

const barsBetween = (from: number, to: number) =>
  bars.value.list.filter(([number]) => runEdges(number)[1] > from && runEdges(number)[0] <= to);

const hovered = computed(() =>
  pointerX.value === null ? undefined : barsBetween(pointerX.value, pointerX.value)[0],
);

function panBy(pixels: number): void {
  const [{ first, pitch }, set] = [viewport.value, frameSet.value];
  setFollowing(false);
  heldViewport.value = null;
  if (set)
    placedViewport.value = keptWithin(
      { first: first + pixels / pitch, pitch },
      set,
      barWidth.value,
    );
}

function dragFrames(from: Point): Drag {
  return {
    move: ({ x }) => (dragged.value = [from.x, x]),
    end({ x }) {
      const chosen = barsBetween(Math.min(from.x, x), Math.max(from.x, x));
      const [first, last] = [chosen[0], chosen.at(-1)];
      if (first && last) goToRange({ begin: first[5], end: last[6] });
      dragged.value = null;
    },
  };
}

const gestures: Gestures = {
  hover(at) {
    pointerX.value = at?.x ?? null;
    heldViewport.value = at && following.value ? viewport.value : null;
  },
  zoom(factor, { x }) {
    if (!frameSet.value) return;
    placedViewport.value = zoomedViewport(
      viewport.value,
      factor,
      x,
      frameSet.value,
      barWidth.value,
    );
    heldViewport.value = null;
  },
  scroll: ({ x, y }) => panBy(x || y),
  drag(from, other) {
    setFollowing(false);
    return other ? { move: (_, by) => panBy(-by.x) } : dragFrames(from);
  },
  click({ x }) {
    const [bar] = barsBetween(x, x);
    if (bar) goToFrame(worstOf(bar));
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
  const id = frameSetId.value;
  const options = frameSets.value.map(
    (set) => [set.id, frameSetLabel(set) + processSuffix(set.process)] as const,
  );
  return <Select label="Frame set" value={id} options={options} onChange={chooseFrameSet} />;
}

export function FrameBar() {
  const step = (to: 'next' | 'previous') => () => attempt(stepFrame(to));
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  useLayoutEffect(() => size.subscribe(({ width }) => (barWidth.value = width)), []);
  return (
    <section class="frame-bar" aria-label="Frame bar">
      <div class="gutter">
        <SetChooser />
        <div class="buttons">
          <IconButton icon="left" label="Previous frame" shortcut="Q" onClick={step('previous')} />
          <IconButton icon="right" label="Next frame" shortcut="E" onClick={step('next')} />
          <button
            class="quiet"
            title="Go to the worst frame (X)"
            onClick={() => attempt(goToWorstFrame())}
          >
            Worst frame
          </button>
        </div>
      </div>
      <div ref={box} class="canvas-box">
        <Canvas label="Frame times" paint={paint} gestures={() => gestures} />
      </div>
      <Hover />
    </section>
  );
}
