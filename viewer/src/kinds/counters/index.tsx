/** Counters: page faults, cycles, instructions and misses, by function and by zone. */
import { computed, signal } from '@preact/signals';
import type { Sorting } from '../../api/common';
import { countIfAny, formatCount, formatShare } from '../../base/format';
import { Section } from '../../details/parts';
import { Nothing, Toolbar } from '../../panels/parts';
import type { Kind } from '../../plugin/kind';
import { scope } from '../../state/selection';
import { summary } from '../../state/trace';
import { Answer } from '../../widgets/Answer';
import { bind, Choice } from '../../widgets/controls';
import { type Fact, Facts } from '../../widgets/Facts';
import { usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { ZoneDetails } from '../zones/api';
import { siteColumn } from '../zones/parts';
import { findSite, hasZones, pointAtSite } from '../zones/state';
import type { CounterRow, CountersQuery, CounterSums } from './api';

type Listed = CountersQuery['of'];

const TABLES: [Listed, string][] = [
  ['functions', 'Functions'],
  ['zones', 'Zones'],
];
/** A key of sorting is a counter's name, after this if it is by the total. Empty is the usual. */
const TOTAL = 'total ';

const hasCounters = computed(() => (summary.value?.counter_samples ?? 0) > 0);
const table = signal<Listed>('functions');
const sorting = signal<Sorting<string>>({ sort: '', descending: true });

const titleOf = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('-', ' ');

const FUNCTION_COLUMNS: Column<CounterRow>[] = [
  column.text('Function', { width: 170, grow: 3 }, (row) => (
    <bdi title={row.function}>{row.function}</bdi>
  )),
  column.text('Module', { width: 90, grow: 1 }, (row) => <bdi class="dim">{row.module}</bdi>),
];

function countColumns({ all, ipc, counter }: CounterSums): Column<CounterRow, string>[] {
  const usual = sorting.value.sort === '' ? counter : undefined;
  const [own, whole] = ['By itself', 'With its children, or what it called'];
  const counts = Object.keys(all).flatMap((name): Column<CounterRow, string>[] => [
    column.count(titleOf(name), (row) => row.self[name] ?? 0, {
      width: 112,
      hint: own,
      sort: name === usual ? '' : name,
    }),
    column.count(`Total ${name.replaceAll('-', ' ')}`, (row) => row.total[name] ?? 0, {
      width: 136,
      hint: whole,
      sort: TOTAL + name,
    }),
  ]);
  const ratio = (title: string, key: 'self_ipc' | 'total_ipc'): Column<CounterRow> =>
    column.number(title, { width: 64, hint: 'Instructions per cycle' }, (row) =>
      row[key]?.toFixed(2),
    );
  return ipc === null
    ? counts
    : [ratio('IPC', 'self_ipc'), ratio('Total IPC', 'total_ipc'), ...counts];
}

function describe({ all, scaled, cut, lost }: CounterSums, name: string): string {
  const [count = 0, added, unknown, dropped] = [all, scaled, cut, lost].map((of) => of[name]);
  return [
    formatCount(count),
    added && `scaled up from ${formatShare(count - added, count)} of the time`,
    unknown && `callers of ${formatShare(unknown, count)} not all known`,
    dropped && `${formatCount(dropped)} more dropped`,
  ]
    .filter(Boolean)
    .join(', ');
}

function CountersPanel() {
  const of = hasZones.value ? table.value : 'functions';
  const { sort, descending } = sorting.value;
  const asked = usePages('counters', {
    ...scope.value,
    of,
    counter: sort.replace(TOTAL, '') || undefined,
    by_total: sort.startsWith(TOTAL) || undefined,
    ascending: !descending || undefined,
  });
  const sums = asked.data;
  return (
    <>
      <Toolbar limits="time and thread">
        {hasZones.value && <Choice label="Show" {...bind(table)} options={TABLES} />}
        {sums &&
          Object.keys(sums.all).map((name) => (
            <span class="dim">
              {titleOf(name)}: {describe(sums, name)}
            </span>
          ))}
      </Toolbar>
      <Answer
        of={asked}
        empty={
          <Nothing of="counts">
            Record with <code>lapse record --counters page-faults,cycles,instructions</code>.
          </Nothing>
        }
      >
        {(data) => (
          <Table<CounterRow, string>
            label="Counters"
            rows={asked.rows}
            columns={[...(of === 'zones' ? [siteColumn] : FUNCTION_COLUMNS), ...countColumns(data)]}
            sorting={sorting}
            onOpen={({ site }) => site && findSite(site)}
            onPoint={pointAtSite}
            scrolls
          />
        )}
      </Answer>
    </>
  );
}

function CountsInside({ zone: { track, begin, end, site } }: { zone: ZoneDetails }) {
  const query = { track, from: begin, to: end, inside: site.id, offset: 0, limit: 1 };
  const asked = useQuery('counters', hasCounters.value ? { ...query, of: 'zones' } : null);
  const sums = asked.current ? asked.data : undefined;
  if (!hasCounters.value || !sums) return null;
  const facts = Object.entries(sums.all).map(([name, count]): Fact => [
    titleOf(name),
    formatCount(count),
  ]);
  return (
    <Section title="Counters">
      <Facts of={[...facts, ['IPC', sums.ipc?.toFixed(2)]]} />
    </Section>
  );
}

export const counters: Kind = {
  panels: [{ order: 45, name: 'counters', title: 'Counters', View: CountersPanel }],
  slots: { aboveZoneStack: CountsInside },
  counts: {
    order: 55,
    facts: (counts) => [['Counter samples', countIfAny(counts.counter_samples)]],
  },
};
