/** Each pool's peak and what is still live, and for one pool which zones allocated it. */
import { useState } from 'preact/hooks';
import type { PoolStatistics, SiteMemory } from '../api/events';
import { formatBytes, formatCount, formatTime, plural } from '../base/format';
import { findSite, goToMoment, showStack } from '../state/actions';
import { scope } from '../state/selection';
import { contents } from '../state/trace';
import { Answer } from '../widgets/Answer';
import { countColumn } from '../widgets/cells';
import { Check } from '../widgets/controls';
import { type Column, listed, Table } from '../widgets/Table';
import { useChoice } from '../widgets/use-choice';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { Nothing, pointAtSite, processColumns, siteColumn, Toolbar } from './parts';

function bytesColumn<Row>(title: string, read: (row: Row) => number): Column<Row> {
  const cell = (row: Row) => (
    <span title={`${formatCount(read(row))} bytes`}>{formatBytes(read(row))}</span>
  );
  return { title, width: 76, numeric: true, cell };
}

const seriesOf = ({ pool }: PoolStatistics) => contents.value.series.find(({ id }) => id === pool);

type Figures = Omit<SiteMemory, 'site' | 'stack' | 'functions'>;

const SHARED_COLUMNS: Column<Figures>[] = [
  { ...bytesColumn('Still live', (row) => row.live_bytes), hint: 'Not freed by the end' },
  { ...countColumn('Live blocks', (row) => row.live_count), width: 80 },
  bytesColumn('Allocated', (row) => row.allocated_bytes),
  countColumn('Allocations', (row) => row.allocations),
];

const UNKNOWN_COLUMN: Column<Figures> = {
  ...bytesColumn('Unknown', (row) => row.unknown_bytes),
  hint: 'Not seen freed, but that may have happened while suspended or in a gap',
};

const poolColumns = (): Column<PoolStatistics>[] => [
  { title: 'Pool', width: 80, grow: 1, cell: (row) => seriesOf(row)?.name || 'default' },
  ...processColumns((row: PoolStatistics) => seriesOf(row)?.process ?? 0),
  bytesColumn('Peak', (row) => row.peak_bytes),
  { title: 'Peak at', width: 76, numeric: true, cell: (row) => formatTime(row.peak_time, 3) },
  ...SHARED_COLUMNS,
];

const STACK_COLUMN: Column<SiteMemory> = {
  title: 'Allocated in',
  width: 130,
  grow: 3,
  cell: ({ functions }) =>
    functions.length > 0 ? (
      <bdi title={functions.join('\n')}>{functions.join(' ← ')}</bdi>
    ) : (
      <span class="dim" title="Record one with LAPSE_ALLOC_STACK">
        No stack; see LAPSE_ALLOC_STACK
      </span>
    ),
};

function openSite({ site, stack, ...figures }: SiteMemory): void {
  const facts: [string, string][] = [
    ['Zone', site?.name ?? ''],
    ['Still live', `${formatBytes(figures.live_bytes)} in ${plural(figures.live_count, 'block')}`],
    [
      'Allocated',
      `${formatBytes(figures.allocated_bytes)} in ${plural(figures.allocations, 'block')}`,
    ],
  ];
  if (stack) showStack({ title: 'Allocations', facts, stack });
  else if (site) findSite(site);
}

export function MemoryPanel() {
  const asked = useQuery('memory', scope.value);
  const top = asked.current ? asked.data?.rows : undefined;
  const choice = useChoice({ key: JSON.stringify(scope.value), top }, (row) => row.pool);
  const [byStack, setByStack] = useState(false);
  const pool = (choice.row ?? top?.[0])?.pool;
  const sites = usePages(
    'memory/sites',
    pool ? { ...scope.value, pool, by_stack: byStack || undefined } : null,
  );
  const unknown = asked.data?.rows.some((row) => row.unknown_bytes > 0) ? [UNKNOWN_COLUMN] : [];
  const openPool = (row: PoolStatistics) => {
    choice.choose(row);
    goToMoment(row.peak_time, row.pool);
  };
  return (
    <>
      <Toolbar limits="time and thread">
        <span class="dim">Pools, and the zones that allocated from the chosen one</span>
        <Check label="By call stack" value={byStack} onChange={setByStack} />
      </Toolbar>
      <Answer of={asked}>
        {({ rows }) =>
          rows.length === 0 ? (
            <Nothing of="allocations">
              Report them with <code>LAPSE_ALLOC</code> and <code>LAPSE_FREE</code>.
            </Nothing>
          ) : (
            <div class="columns">
              <div class="column figures">
                <Table<PoolStatistics>
                  label="Pools"
                  rows={listed(rows)}
                  columns={[...poolColumns(), ...unknown]}
                  isSelected={(row) => row.pool === pool}
                  onOpen={openPool}
                />
              </div>
              <div class="column">
                <Answer of={sites}>
                  {() => (
                    <Table<SiteMemory>
                      label="Allocations by zone"
                      rows={sites.rows}
                      columns={[
                        byStack ? STACK_COLUMN : { ...siteColumn, width: 110 },
                        ...SHARED_COLUMNS,
                        ...unknown,
                      ]}
                      onOpen={openSite}
                      onPoint={pointAtSite}
                    />
                  )}
                </Answer>
              </div>
            </div>
          )
        }
      </Answer>
    </>
  );
}
