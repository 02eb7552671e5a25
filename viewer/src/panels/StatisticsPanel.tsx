import { signal } from '@preact/signals';
import type { Sorting } from '../api/common';
import type { SiteStatistics, Statistics, StatisticsKey } from '../api/zones';
import { formatCount, formatDuration, formatShare, plural, siteLabel } from '../base/format';
import { findSite } from '../state/actions';
import { scope } from '../state/selection';
import { hasUnfinishedZones } from '../state/warnings';
import { Answer } from '../widgets/Answer';
import { countColumn, durationColumn, Meter } from '../widgets/cells';
import { Check, SearchBox } from '../widgets/controls';
import { type Column, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { NoZones, pointAtSite, siteColumn, sourceColumn, Toolbar } from './parts';

const NAMED_PARTIALS = 4;

const search = signal('');
const byName = signal(false);
const sorting = signal<Sorting<StatisticsKey>>({ sort: 'self_ns', descending: true });

type StatisticsColumn = Column<SiteStatistics, StatisticsKey>;

function time(
  title: string,
  sort: Exclude<StatisticsKey, 'name'>,
  hint?: string,
): StatisticsColumn {
  return { ...durationColumn(title, (row: SiteStatistics) => row[sort]), sort, hint };
}

/** Columns for discards and unfinished zones are there only when they have something to say. */
function columnsFor(rows: SiteStatistics[], allSelf: number): StatisticsColumn[] {
  const discarded: StatisticsColumn = {
    title: 'Discarded',
    width: 150,
    numeric: true,
    sort: 'discarded',
    hint: 'Zones under their threshold, and their time',
    cell: (row) =>
      row.discarded > 0 && `${formatCount(row.discarded)} in ${formatDuration(row.discarded_ns)}`,
  };
  const unfinished: StatisticsColumn = {
    title: 'Unfinished',
    width: 84,
    numeric: true,
    sort: 'unfinished',
    cell: (row) => row.unfinished > 0 && formatCount(row.unfinished),
  };
  return [
    { ...siteColumn, sort: 'name' },
    time('Self', 'self_ns', 'Time not spent in child zones'),
    {
      title: 'Share',
      width: 92,
      numeric: true,
      hint: 'Of all self time',
      cell: (row) => (
        <Meter share={row.self_ns / allSelf}>{formatShare(row.self_ns, allSelf)}</Meter>
      ),
    },
    time('Total', 'total_ns', 'With children; recursion counts once'),
    { ...countColumn('Count', (row: SiteStatistics) => row.count), sort: 'count' },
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
        <SearchBox
          label="Filter zones"
          value={search.value}
          onChange={(text) => (search.value = text)}
        />
        <Check
          label="By run-time name"
          value={byName.value}
          onChange={(on) => (byName.value = on)}
        />
        <span class="dim">
          {asked.data && plural(asked.data.total, byName.value ? 'name' : 'site')}
        </span>
      </Toolbar>
      <Answer of={asked}>
        {({ total, rows, self_ns: allSelf }) =>
          total === 0 ? (
            <NoZones search={search.value} />
          ) : (
            <Table
              label="Statistics"
              rows={asked.rows}
              columns={columnsFor(rows, allSelf)}
              sorting={sorting.value}
              onSort={(chosen) => (sorting.value = chosen)}
              onOpen={({ site }) => findSite(site)}
              onPoint={pointAtSite}
            />
          )
        }
      </Answer>
      {asked.data && <NotCounted {...asked.data} />}
    </>
  );
}
