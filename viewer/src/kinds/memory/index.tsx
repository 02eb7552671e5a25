/** Memory: each pool's bytes in use, its peak and what is still live, and which zones allocated it. */
import { useState } from 'preact/hooks';
import { formatBytes, formatTime, plural } from '../../base/format';
import { Nothing, processColumns, Toolbar } from '../../panels/parts';
import type { Kind } from '../../plugin/kind';
import { goToMoment, showStack } from '../../state/actions';
import { scope } from '../../state/selection';
import { contents } from '../../state/trace';
import { Answer } from '../../widgets/Answer';
import { Check } from '../../widgets/controls';
import { useChoice, usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { seriesOfKind, seriesRow } from '../plots';
import type { Series } from '../plots/api';
import { siteColumn } from '../zones/parts';
import { findSite, pointAtSite } from '../zones/state';
import type { Allocations, PoolStatistics, SiteMemory } from './api';

const seriesOf = ({ pool }: PoolStatistics) => contents.value.series?.find(({ id }) => id === pool);

const SHARED_COLUMNS: Column<Allocations>[] = [
  column.bytes('Still live', (row) => row.live_bytes, { hint: 'Not freed by the end' }),
  column.count('Live blocks', (row) => row.live_count, { width: 80 }),
  column.bytes('Allocated', (row) => row.allocated_bytes),
  column.count('Allocations', (row) => row.allocations),
];

const UNKNOWN_COLUMN: Column<Allocations> = column.bytes('Unknown', (row) => row.unknown_bytes, {
  hint: 'Not seen freed, but that may have happened while suspended or in a gap',
});

const poolColumns = (): Column<PoolStatistics>[] => [
  column.text('Pool', { width: 80, grow: 1 }, (row) => seriesOf(row)?.name || 'default'),
  ...processColumns((row: PoolStatistics) => seriesOf(row)?.process ?? 0),
  column.bytes('Peak', (row) => row.peak_bytes),
  column.number('Peak at', { width: 76 }, (row) => formatTime(row.peak_time, 3)),
  ...SHARED_COLUMNS,
];

const STACK_COLUMN: Column<SiteMemory> = column.text(
  'Allocated in',
  { width: 130, grow: 3 },
  ({ functions }) =>
    functions.length > 0 ? (
      <bdi title={functions.join('\n')}>{functions.join(' ← ')}</bdi>
    ) : (
      <span class="dim" title="Record one with LAPSE_ALLOC_STACK">
        No stack; see LAPSE_ALLOC_STACK
      </span>
    ),
);

function openSite({ site, stack, ...figures }: SiteMemory): void {
  const inBlocks = (bytes: number, count: number) =>
    `${formatBytes(bytes)} in ${plural(count, 'block')}`;
  const facts: [string, string][] = [
    ['Zone', site?.name ?? ''],
    ['Still live', inBlocks(figures.live_bytes, figures.live_count)],
    ['Allocated', inBlocks(figures.allocated_bytes, figures.allocations)],
  ];
  if (stack) showStack({ title: 'Allocations', facts, stack });
  else if (site) findSite(site);
}

function MemoryPanel() {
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
  const place = byStack ? STACK_COLUMN : { ...siteColumn, width: 110 };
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
      <Answer
        of={asked}
        empty={
          <Nothing of="allocations">
            Report them with <code>LAPSE_ALLOC</code> and <code>LAPSE_FREE</code>.
          </Nothing>
        }
      >
        {({ rows }) => (
          <div class="columns">
            <div class="column figures">
              <Table<PoolStatistics>
                label="Pools"
                rows={rows}
                columns={[...poolColumns(), ...unknown]}
                isSelected={(row) => row.pool === pool}
                onOpen={openPool}
              />
            </div>
            <div class="column">
              <Answer of={sites}>
                <Table<SiteMemory>
                  label="Allocations by zone"
                  rows={sites.rows}
                  columns={[place, ...SHARED_COLUMNS, ...unknown]}
                  onOpen={openSite}
                  onPoint={pointAtSite}
                />
              </Answer>
            </div>
          </div>
        )}
      </Answer>
    </>
  );
}

const poolRow = (pool: Series) => seriesRow(pool, pool.name ? `Memory: ${pool.name}` : 'Memory');

export const memory: Kind = {
  panels: [{ order: 90, name: 'memory', title: 'Memory', View: MemoryPanel }],
  rows: () => seriesOfKind('memory').map(poolRow),
};
