import { signal } from '@preact/signals';
import type { Sorting } from '../../api/common';
import { formatCount, formatDuration, plural, siteLabel } from '../../base/format';
import { isReport } from '../../net/kept/parts';
import { Toolbar } from '../../panels/parts';
import { scope } from '../../state/selection';
import { Answer } from '../../widgets/Answer';
import { Share } from '../../widgets/cells';
import { bind, Check, SearchBox } from '../../widgets/controls';
import { usePages } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { SiteStatistics, Statistics, StatisticsKey } from './api';
import { NoZones, siteColumn, sourceColumn } from './parts';
import { findSite, hasUnfinishedZones, pointAtSite } from './state';

const NAMED_PARTIALS = 4;

const search = signal('');
const byName = signal(false);
const sorting = signal<Sorting<StatisticsKey>>({ sort: 'self_ns', descending: true });

type StatisticsColumn = Column<SiteStatistics, StatisticsKey>;

const time = (
  title: string,
  sort: Exclude<StatisticsKey, 'name'>,
  hint?: string,
): StatisticsColumn => column.duration(title, (row) => row[sort], { sort, hint });

/** Columns for discards and unfinished zones are there only when they have something to say. */
function columnsFor(rows: SiteStatistics[], allSelf: number): StatisticsColumn[] {
  const discarded: StatisticsColumn = column.number(
    'Discarded',
    { width: 150, sort: 'discarded', hint: 'Zones under their threshold, and their time' },
    (row) =>
      row.discarded > 0 && `${formatCount(row.discarded)} in ${formatDuration(row.discarded_ns)}`,
  );
  const unfinished: StatisticsColumn = column.number(
    'Unfinished',
    { width: 84, sort: 'unfinished' },
    (row) => row.unfinished > 0 && formatCount(row.unfinished),
  );
  return [
    { ...siteColumn, sort: 'name' },
    time('Self', 'self_ns', 'Time not spent in child zones'),
    column.number('Share', { width: 92, hint: 'Of all self time' }, (row) => (
      <Share part={row.self_ns} of={allSelf} />
    )),
    time('Total', 'total_ns', 'With children; recursion counts once'),
    column.count('Count', (row) => row.count, { sort: 'count' }),
    time('Mean', 'mean_ns'),
    time('Min', 'min_ns'),
    time('Median', 'p50_ns'),
    time('P99', 'p99_ns'),
    time('Max', 'max_ns'),
    time('Std dev', 'deviation_ns'),
    ...(rows.some((row) => row.discarded > 0) ? [discarded] : []),
    ...(hasUnfinishedZones.value ? [unfinished] : []),
    sourceColumn,
  ];
}

function NotCounted({ partial, partial_sites: sites }: Statistics) {
  const named = partial.slice(0, NAMED_PARTIALS);
  const times = named
    .map(({ site, self_ns: ns }) => `${siteLabel(site)} ${formatDuration(ns)}`)
    .join(', ');
  const rest = sites > named.length ? ` and ${formatCount(sites - named.length)} more` : '';
  const why =
    scope.value.from === undefined
      ? 'are unfinished'
      : 'are unfinished or reach beyond the selection';
  return (
    sites > 0 && (
      <p class="more">
        Self time not counted, in zones that {why}: {times}
        {rest}.
      </p>
    )
  );
}

export function StatisticsPanel() {
  const asked = usePages('statistics', {
    ...scope.value,
    ...sorting.value,
    search: search.value || undefined,
    by_name: byName.value || undefined,
  });
  return (
    <>
      <Toolbar limits="time and thread">
        <SearchBox label="Filter zones" {...bind(search)} />
        {!isReport && <Check label="By run-time name" {...bind(byName)} />}
        <span class="dim">
          {asked.data && plural(asked.data.total, byName.value ? 'name' : 'site')}
        </span>
      </Toolbar>
      <Answer of={asked} empty={<NoZones search={search.value} />}>
        {({ rows, self_ns: allSelf }) => (
          <Table
            label="Statistics"
            rows={asked.rows}
            columns={columnsFor(rows, allSelf)}
            sorting={sorting}
            onOpen={({ site }) => findSite(site)}
            onPoint={pointAtSite}
          />
        )}
      </Answer>
      {asked.data && <NotCounted {...asked.data} />}
    </>
  );
}
