/** The viewer as a report: its findings first, and only the panels that it has answers for. */
import { computed } from '@preact/signals';
import { formatCount, formatDuration } from '../base/format';
import { hasRowsOf } from '../net/kept';
import { finestResolutionAt } from '../net/kept/tiles';
import { type Kind, panel } from '../plugin/kind';
import { selectedSpan } from '../state/selection';
import { view } from '../state/view';
import { timelineWidth } from '../timeline/interaction';
import { Changes, Contention, Frames, HottestCode, Imbalance, Leaks, Warnings } from './findings';
import { KeptZone } from './KeptZone';
import { isAllScanned, outline, rangeInWords } from './outline';
import { Go, listed, Topic } from './sentences';
import './style.css';

/** The route that fills each. */
const PANELS: Record<string, string> = {
  statistics: 'statistics',
  tree: 'tree',
  flame: 'tree',
  samples: 'samples/spots',
  counters: 'counters',
  waits: 'waits',
  frames: 'frames/statistics',
  messages: 'messages',
  locks: 'locks',
  memory: 'memory',
  imbalance: 'imbalance',
  compare: 'compare',
};
const SCANNING_PANELS = ['tree', 'flame', 'imbalance'];
/** Merging shows once it is coarser than this many pixels. */
const COARSE_PIXELS = 6;

function LeftOut() {
  const { detailed_frames: frames, left_out: sentences, ...has } = outline();
  const withheld = [
    !has.with_sources && 'source text',
    !has.with_arguments && 'command lines',
    !has.with_host && 'host names',
    !has.with_images && 'frame images',
  ].filter(Boolean);
  return (
    <Topic title="Left out">
      <p class="dim">
        {!has.whole && `All but ${rangeInWords(has.range)}. `}
        {sentences.join(' ')}{' '}
        {frames.length > 0 && (
          <>
            The <Go>timeline</Go> has full detail in {frames.length > 1 ? 'frames' : 'frame'}{' '}
            {listed(frames.map(formatCount))}.{' '}
          </>
        )}
        The report lacks{' '}
        {listed([
          'the texts and values of single zones',
          'the stacks of single samples',
          ...withheld,
        ])}
        .
      </p>
    </Topic>
  );
}

function Findings() {
  const { whole, range } = outline();
  return (
    <article class="findings" aria-label="Findings">
      <h2>Findings{!whole && ` for ${rangeInWords(range)}`}</h2>
      <Changes />
      <Frames />
      <HottestCode />
      <Contention />
      <Leaks />
      <Imbalance />
      <Warnings />
      <LeftOut />
    </article>
  );
}

function Limits() {
  const { whole, range, scanned } = outline();
  if (!isAllScanned() && SCANNING_PANELS.includes(panel.value ?? ''))
    return <span class="limits caution">Only {rangeInWords(scanned)}</span>;
  return !whole && <span class="limits dim">{rangeInWords(range)}</span>;
}

const detailNote = computed(() => {
  const [{ whole, range }, middle] = [outline(), view.value.timeAt(0.5)];
  if (!whole && (middle < range.begin || middle > range.end))
    return `The report has only ${rangeInWords(range)}`;
  const finest = finestResolutionAt(middle);
  const isCoarse = finest > 1 && (finest * timelineWidth.value) / view.value.span > COARSE_PIXELS;
  return isCoarse && `Here the report merges what is shorter than ${formatDuration(finest)}`;
});

export function asReport(kinds: Kind[]): Kind[] {
  const isFilled = ({ name }: { name: string }) => name === 'info' || hasRowsOf(PANELS[name] ?? '');
  const zones: Kind = {
    details: () => selectedSpan.value && <KeptZone place={selectedSpan.value} />,
  };
  const findings: Kind = {
    slots: {
      aboveWorkspace: Findings,
      fixedLimits: Limits,
      timelineNotes: () => detailNote.value && <span>{detailNote.value}</span>,
    },
    firstView(trace) {
      const [{ whole, range }, usual] = [
        outline(),
        kinds.map((kind) => kind.firstView?.(trace)).findLast(Boolean),
      ];
      return !whole && `view=${range.begin},0,${range.end - range.begin}&${usual || ''}`;
    },
  };
  return [
    zones,
    ...kinds.map((kind) => ({ ...kind, panels: kind.panels?.filter(isFilled) })),
    findings,
  ];
}
