/** This trace against an earlier one, zone by zone. */
import { signal } from '@preact/signals';
import type { CompareSide, Comparison } from '../api/zones';
import { baseName, formatCount, formatDuration } from '../base/format';
import { findSite } from '../state/actions';
import { compareBase, timeScope } from '../state/selection';
import { Answer, Empty } from '../widgets/Answer';
import { SearchBox, TextField } from '../widgets/controls';
import { type Column, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { NoZones, Toolbar } from './parts';

const search = signal('');

const VERDICTS = {
  slower: '▲ Slower',
  faster: '▼ Faster',
  same: 'No clear change',
  added: 'New',
  removed: 'Gone',
};

function pair(title: string, show: (side: CompareSide) => string): Column<Comparison>[] {
  return [
    {
      title: `${title} before`,
      width: 96,
      numeric: true,
      cell: ({ base }) => base && <span class="dim">{show(base)}</span>,
    },
    { title: 'now', width: 80, numeric: true, cell: ({ current }) => current && show(current) },
  ];
}

const COLUMNS: Column<Comparison>[] = [
  { title: 'Zone', width: 160, grow: 1, cell: ({ name }) => <bdi title={name}>{name}</bdi> },
  {
    title: 'Change',
    width: 80,
    numeric: true,
    cell: ({ change }) =>
      change !== null && `${change < 0 ? '−' : '+'}${Math.abs(100 * change).toFixed(1)} %`,
  },
  {
    title: 'Verdict',
    width: 116,
    cell: ({ verdict }) => <span class={`verdict-${verdict}`}>{VERDICTS[verdict]}</span>,
  },
  ...pair('Mean', (side) => formatDuration(side.mean_ns)),
  ...pair('Total', (side) => formatDuration(side.total_ns)),
  ...pair('Count', (side) => formatCount(side.count)),
];

function Candidates() {
  const paths = useQuery('compare/candidates', {}).data?.paths ?? [];
  return (
    <Empty title="Compare this trace with an earlier one">
      Type its path above{paths.length > 0 ? ', or pick one from the same folder:' : '.'}
      <span class="candidates">
        {paths.slice(0, 12).map((path) => (
          <button title={path} onClick={() => (compareBase.value = path)}>
            {baseName(path)}
          </button>
        ))}
      </span>
    </Empty>
  );
}

export function ComparePanel() {
  const base = compareBase.value;
  const asked = usePages(
    'compare',
    base ? { ...timeScope.value, base, search: search.value || undefined } : null,
  );
  return (
    <>
      <Toolbar limits="time">
        <span class="path-field">
          <TextField
            label="Earlier trace"
            placeholder="Path of an earlier trace"
            value={base}
            onChange={(path) => (compareBase.value = path.trim())}
          />
        </span>
        {base && (
          <SearchBox
            label="Filter zones"
            value={search.value}
            onChange={(text) => (search.value = text)}
          />
        )}
      </Toolbar>
      {base ? (
        <Answer of={asked}>
          {({ total }) =>
            total === 0 ? (
              <NoZones search={search.value} />
            ) : (
              <Table
                label="Comparison"
                rows={asked.rows}
                columns={COLUMNS}
                onOpen={({ site }) => site && findSite(site)}
              />
            )
          }
        </Answer>
      ) : (
        <Candidates />
      )}
    </>
  );
}
