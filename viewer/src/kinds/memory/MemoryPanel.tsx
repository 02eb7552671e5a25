/** The pools, and who allocated from the chosen one: as a table, or as a flame graph. */
import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Id } from '../../api/common';
import { formatBytes, formatCount, formatTime, plural } from '../../base/format';
import { get } from '../../net/client';
import { Nothing, processColumns, Toolbar } from '../../panels/parts';
import { enqueue, goToMoment, showStack, visitRange } from '../../state/actions';
import { attempt } from '../../state/overlays';
import { scope } from '../../state/selection';
import { processSuffix } from '../../state/trace';
import { Answer, Empty } from '../../widgets/Answer';
import { bind, Choice, Select } from '../../widgets/controls';
import { usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { Flames } from '../zones/FlamePanel';
import { siteColumn } from '../zones/parts';
import { findSite, pointAtSite } from '../zones/state';
import type { Allocations, MemoryRows, MemorySort, PoolStatistics, SiteMemory } from './api';
import {
  chosenGrouping,
  chosenPool,
  chosenSort,
  direction,
  frameSetId,
  frameSets,
  type Grouping,
  groupingOf,
  GROUPINGS,
  isOffered,
  MEASURES,
  seriesOf,
  showsFlames,
  sortOf,
} from './state';

const nameOf = (pool: PoolStatistics) => seriesOf(pool)?.name || 'default';

const LIVE: Column<Allocations> = column.bytes('Still live', (row) => row.live_bytes, {
  hint: 'Not freed by the end',
});
const ALLOCATED: Column<Allocations> = column.bytes('Allocated', (row) => row.allocated_bytes);
const CALLS: Column<Allocations> = column.count('Allocations', (row) => row.allocations);
const UNKNOWN: Column<Allocations> = column.bytes('Unknown', (row) => row.unknown_bytes, {
  hint: 'Not seen freed, but that may have happened while suspended or in a gap',
});

const poolColumns = (): Column<PoolStatistics>[] => [
  column.text('Pool', { width: 80, grow: 1 }, nameOf),
  ...processColumns((row: PoolStatistics) => seriesOf(row)?.process ?? 0),
  column.bytes('Peak', (row) => row.peak_bytes),
  column.number('Peak at', { width: 76 }, (row) => formatTime(row.peak_time, 3)),
  LIVE,
  column.count('Live blocks', (row) => row.live_count, { width: 80 }),
  ALLOCATED,
  CALLS,
];

const PART_COLUMNS: Column<Allocations>[] = [
  column.bytes('At the peak', (row) => row.peak_bytes, {
    width: 84,
    hint: 'Its part of the pool’s peak',
  }),
  LIVE,
  CALLS,
  column.count('Short-lived', (row) => row.short_lived, {
    hint: 'Freed before their thread allocated or freed anything else',
  }),
  ALLOCATED,
];

const NO_STACK = 'Record with --heap, or report with LAPSE_ALLOC_STACK';

const CALLS_COLUMN: Column<SiteMemory> = column.text(
  'Allocated in',
  { width: 130, grow: 3 },
  ({ functions }) =>
    functions.length > 0 ? (
      <bdi title={functions.join('\n')}>{functions.join(' ← ')}</bdi>
    ) : (
      <span class="dim" title={NO_STACK}>
        No stack; see LAPSE_ALLOC_STACK
      </span>
    ),
);

const PLACE_COLUMNS: Record<Grouping, Column<SiteMemory>> = {
  function: CALLS_COLUMN,
  stack: CALLS_COLUMN,
  zone: { ...siteColumn, width: 110 },
  frame: column.text('Frame', { width: 80, grow: 1 }, ({ frame }) =>
    frame === null ? <span class="dim">No frame</span> : formatCount(frame),
  ),
};

function openRow({ site, stack, frame, ...figures }: SiteMemory, grouping: Grouping): void {
  const inBlocks = (bytes: number, count: number) =>
    `${formatBytes(bytes)} in ${plural(count, 'block')}`;
  const facts: [string, string][] = [
    ['Zone', site?.name ?? ''],
    ['At the peak', formatBytes(figures.peak_bytes)],
    ['Still live', inBlocks(figures.live_bytes, figures.live_count)],
    ['Allocated', inBlocks(figures.allocated_bytes, figures.allocations)],
    ['Call stack', grouping === 'function' ? 'One of those in this function' : ''],
  ];
  if (frame !== null)
    attempt(
      enqueue(
        () => get('frame', { set: frameSetId.value, pick: 'number', value: frame }),
        // With several sets, the timeline may show another.
        (found) =>
          found.frame && visitRange(found.frame, frameSets.value.length > 1 ? null : frame),
      ),
    );
  else if (stack) showStack({ title: 'Allocations', facts, stack });
  else if (site) findSite(site);
}

function openPool(row: PoolStatistics): void {
  chosenPool.value = row.pool;
  goToMoment(row.peak_time, row.pool);
}

interface Pools {
  all: PoolStatistics[];
  chosen?: PoolStatistics;
}
const ShownPools = createContext<Pools>({ all: [] });

const VIEWS: [boolean, string][] = [
  [false, 'Table'],
  [true, 'Flame graph'],
];
const SORTS = Object.entries(MEASURES).map(([sort, { total }]) => [sort, total]) as [
  MemorySort,
  string,
][];

function Heading({ children }: { children: ComponentChildren }) {
  const { all, chosen } = useContext(ShownPools);
  const pools = all.map((row): [Id, string] => [
    row.pool,
    nameOf(row) + processSuffix(seriesOf(row)?.process ?? 0),
  ]);
  return (
    <Toolbar limits="time and thread">
      <Choice label="Show" {...bind(showsFlames)} options={VIEWS} />
      {showsFlames.value && chosen && pools.length > 1 && (
        <Select label="Pool" {...bind(chosenPool)} value={chosen.pool} options={pools} />
      )}
      <Select<MemorySort>
        label="Measure"
        {...bind(chosenSort)}
        value={sortOf(chosen)}
        options={SORTS}
      />
      {children}
      {chosen && chosen.sample_bytes > 0 && (
        <span class="caution" title={`From a sample for each ${formatBytes(chosen.sample_bytes)}`}>
          Estimates
        </span>
      )}
    </Toolbar>
  );
}

const ROWS: Record<Grouping, MemoryRows> = {
  function: { by: 'function' },
  stack: { by_stack: true },
  zone: {},
  frame: { by: 'frame' },
};

function Tables({ all, chosen }: Pools) {
  const grouping = groupingOf(chosen);
  const set = grouping === 'frame' ? frameSetId.value : undefined;
  const parts = usePages(
    'memory/sites',
    chosen
      ? { ...scope.value, ...ROWS[grouping], set, pool: chosen.pool, sort: sortOf(chosen) }
      : null,
  );
  const unknown = all.some((row) => row.unknown_bytes > 0) ? [UNKNOWN] : [];
  return (
    <div class="columns">
      <div class="column figures">
        <Table<PoolStatistics>
          label="Pools"
          rows={all}
          columns={[...poolColumns(), ...unknown]}
          isSelected={(row) => row.pool === chosen?.pool}
          onOpen={openPool}
        />
      </div>
      <div class="column">
        <Answer of={parts}>
          <Table<SiteMemory>
            label="Allocations"
            rows={parts.rows}
            columns={[PLACE_COLUMNS[grouping], ...PART_COLUMNS, ...unknown]}
            onOpen={(row) => openRow(row, grouping)}
            onPoint={pointAtSite}
          />
        </Answer>
      </div>
    </div>
  );
}

const NoneOfThat = () => <Empty title="Nothing by this measure">Choose another.</Empty>;

export function MemoryPanel() {
  const asked = useQuery('memory', scope.value);
  const all = asked.data?.rows ?? [];
  const chosen = all.find((row) => row.pool === chosenPool.value) ?? all[0];
  const sort = sortOf(chosen);
  const groupings = (Object.entries(GROUPINGS) as [Grouping, string][]).filter(([grouping]) =>
    isOffered(grouping),
  );
  const query = chosen && { ...scope.value, pool: chosen.pool, sort };
  return (
    <ShownPools.Provider value={{ all, chosen }}>
      {showsFlames.value && query ? (
        <Flames
          route="memory/tree"
          scope={query}
          measure={MEASURES[sort]}
          {...{ direction, Heading }}
          Nothing={NoneOfThat}
        />
      ) : (
        <>
          <Heading>
            <Select<Grouping>
              label="Rows"
              {...bind(chosenGrouping)}
              value={groupingOf(chosen)}
              options={groupings}
            />
          </Heading>
          <Answer
            of={asked}
            empty={
              <Nothing of="allocations">
                Record with <code>--heap</code>, or report them with <code>LAPSE_ALLOC</code> and{' '}
                <code>LAPSE_FREE</code>.
              </Nothing>
            }
          >
            <Tables all={all} chosen={chosen} />
          </Answer>
        </>
      )}
    </ShownPools.Provider>
  );
}
