/** This trace against an earlier one, zone by zone. */
import { signal } from '@preact/signals';
import type { CompareSide, Comparison } from '../api/zones';
import { baseName, formatCount, formatDuration, formatTime } from '../base/format';
import { findZones } from '../state/actions';
import { compareBase, frame, frameSetId, pointedRange, timeScope } from '../state/selection';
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
      width: 104,
      numeric: true,
      cell: ({ base }) => base && <span class="dim">{show(base)}</span>,
    },
    {
      title: `${title} now`,
      width: 88,
      numeric: true,
      cell: ({ current }) => current && show(current),
    },
  ];
}

function changeColumn(title: string, read: (row: Comparison) => number | null): Column<Comparison> {
  const cell = (row: Comparison) => {
    const change = read(row);
    return change !== null && `${change < 0 ? '−' : '+'}${Math.abs(100 * change).toFixed(1)} %`;
  };
  return { title, width: 108, numeric: true, cell };
}

const meanChange = ({ base, current }: Comparison) =>
  base?.mean_ns && current ? current.mean_ns / base.mean_ns - 1 : null;

const COLUMNS: Column<Comparison>[] = [
  { title: 'Zone', width: 130, grow: 2, cell: ({ label }) => <bdi title={label}>{label}</bdi> },
  {
    title: 'Median verdict',
    width: 116,
    hint: 'Whether a typical call has changed by more than the noise',
    cell: ({ verdict }) => <span class={`verdict-${verdict}`}>{VERDICTS[verdict]}</span>,
  },
  ...pair('Median', (side) => formatDuration(side.p50_ns)),
  changeColumn('Median change', (row) => row.change),
  ...pair('Count', (side) => formatCount(side.count)),
  ...pair('Mean', (side) => formatDuration(side.mean_ns)),
  changeColumn('Mean change', meanChange),
  ...pair('Total', (side) => formatDuration(side.total_ns)),
];

function Candidates() {
  const paths = useQuery('compare/candidates', {}).data?.paths ?? [];
  return (
    <Empty title="Compare this trace with an earlier one">
      Type its path above{paths.length > 0 ? ', or pick one from the same folder:' : '.'}
      <span class="candidates">
        {paths.map((path) => (
          <button title={path} onClick={() => (compareBase.value = path)}>
            {baseName(path)}
          </button>
        ))}
      </span>
    </Empty>
  );
}

/** Both traces are limited. Their frames drift apart, so a frame is compared with its namesake. */
function limitsOfBoth() {
  const { from, to } = timeScope.value;
  if (from === undefined || to === undefined) return { query: {}, words: '' };
  if (frame.value === null || pointedRange.value)
    return {
      query: { from, to },
      words: `${formatTime(from, 6)} to ${formatTime(to, 6)} of both traces`,
    };
  return {
    query: { from, to, set: frameSetId.value, frame: frame.value },
    words: `Frame ${formatCount(frame.value)} of both traces`,
  };
}

export function ComparePanel() {
  const [base, limits] = [compareBase.value, limitsOfBoth()];
  const asked = usePages(
    'compare',
    base ? { ...limits.query, base, search: search.value || undefined } : null,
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
        <span class="dim">{base && limits.words}</span>
      </Toolbar>
      {base ? (
        <Answer of={asked}>
          {({ total, matched }) =>
            total === 0 ? (
              <NoZones search={search.value} />
            ) : (
              <>
                {matched === 0 && (
                  <p class="more caution">
                    Nothing was compared: the traces have no zone in common
                    {limits.words && ' within the selection'}.
                  </p>
                )}
                <Table
                  label="Comparison"
                  rows={asked.rows}
                  columns={COLUMNS}
                  onOpen={({ site, name, by_name }) =>
                    site && findZones({ site, name: by_name ? name : undefined })
                  }
                />
              </>
            )
          }
        </Answer>
      ) : (
        <Candidates />
      )}
    </>
  );
}
