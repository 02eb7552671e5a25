/** Samples: a thread's call stack, taken many times a second, as ticks and as a flame chart. */
import { countIfAny, formatTime, plural } from '../../base/format';
import { post } from '../../net/client';
import { type Hit, type Kind, panel, type TrackRow } from '../../plugin/kind';
import { goToStack } from '../../state/actions';
import { attempt } from '../../state/overlays';
import { tilesOf } from '../../tiles/cache';
import { momentRange, momentsWithin, type Scene } from '../../tiles/scene';
import { bind, Check, Link } from '../../widgets/controls';
import { Facts } from '../../widgets/Facts';
import type { Point } from '../../widgets/gestures';
import type { Pen } from '../../widgets/pen';
import { StackExcerpt } from '../../widgets/StackExcerpt';
import { hasZones } from '../zones/state';
import type { SampleItem } from './api';
import { HotFunctions, SamplesInside } from './details';
import { flameChart, showFlameChart } from './flame-chart';
import { SamplesPanel } from './SamplesPanel';
import { hasSamples } from './state';
import './style.css';

const HEIGHT = 8;

const sampleTiles = tilesOf('timeline/samples');

function paint(pen: Pen, scene: Scene, row: TrackRow, top: number): void {
  scene.drawRow(pen, sampleTiles, row.id, (samples, from, to) => {
    const shown = momentsWithin(samples, from, to);
    const crowded = shown.length * 4 > scene.x(to) - scene.x(from);
    pen.translucent(crowded ? 0.45 : 1, () => {
      for (const [time] of shown)
        pen.vertical(pen.palette.dim, scene.x(time), top + 1, top + HEIGHT - 2);
    });
  });
}

function SampleCard({ item: [time, count, stack] }: { item: SampleItem }) {
  return (
    <>
      <h3>{count > 1 ? `First of ${plural(count, 'sample')}` : 'Sample'}</h3>
      <Facts of={[['At', formatTime(time)]]} />
      <StackExcerpt stack={stack} />
    </>
  );
}

function hit(scene: Scene, row: TrackRow, { x }: Point): Hit | undefined {
  const item = scene.momentAt(sampleTiles, row.id, x);
  if (!item) return undefined;
  const select = () => goToStack(item[0], row.id, { title: 'Sample', facts: [], stack: item[2] });
  return { ...momentRange(item[0]), card: <SampleCard item={item} />, select };
}

export const samples: Kind = {
  panels: [{ order: 40, name: 'samples', title: 'Samples', View: SamplesPanel }],
  slots: {
    liveControls: ({ live }) => (
      <Check
        label="Sampling"
        value={live.sampling}
        onChange={(on) => attempt(post('live/sampling', { on }))}
      />
    ),
    timelineSettings: () => <Check label="Show sampled calls" {...bind(showFlameChart)} />,
    overview: HotFunctions,
    frameDetails: HotFunctions,
    aboveZoneStack: SamplesInside,
  },
  strips: [
    { place: 'above', has: (track) => track.samples > 0, height: () => HEIGHT, paint, hit },
    flameChart,
  ],
  firstView: (trace) => trace.samples > 0 && !hasZones.value && 'panel=samples',
  insteadOfZones: () =>
    hasSamples.value && (
      <>
        {' '}
        Its <Link onClick={() => (panel.value = 'samples')}>samples</Link> show what ran.
      </>
    ),
  headerFacts: (trace) => [['Samples', countIfAny(trace.samples)]],
  counts: { order: 50, facts: (counts) => [['Samples', countIfAny(counts.samples)]] },
};
