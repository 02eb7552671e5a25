/** This trace against an earlier one, zone by zone. */
import { signal } from '@preact/signals';
import { baseName, formatCount, formatDuration, formatTime } from '../base/format';
import { frameSetId } from '../kinds/frames/state';
import { NoZones } from '../kinds/zones/parts';
import { findZones } from '../kinds/zones/state';
import { Toolbar } from '../panels/parts';
import type { Kind } from '../plugin/kind';
import { compareBase, pointedRange, rangeNumber, timeScope } from '../state/selection';
import { Answer, Empty } from '../widgets/Answer';
import { bind, SearchBox, TextField } from '../widgets/controls';
import { usePages, useQuery } from '../widgets/queries';
import { type Column, column, Table } from '../widgets/Table';
import type { CompareSide, Comparison } from './api';
import './style.css';

/** As the route `compare/candidates` has it. */
const MOST_CANDIDATES = 100;

const search = signal('');

const VERDICTS = {
  slower: '▲ Slower',
  faster: '▼ Faster',
  undecided: 'Undecided',
  same: 'Not slower',
  added: 'New',
  removed: 'Gone',
};

const ASPECTS = {
  call: 'A call',
  calls: 'Number of calls',
  hitches: 'Hitches',
  blocked: 'Blocking',
  total: 'All calls',
};

const percent = (share: number, digits: number) =>
  `${share < 0 ? '−' : '+'}${Math.abs(100 * share).toFixed(digits)}`;

function Verdict({ verdict, follows_from: cause }: Comparison) {
  if (cause === null) return <span class={`verdict-${verdict}`}>{VERDICTS[verdict]}</span>;
  return (
    <span title={`Slower because of ${cause}`}>
      Follows <bdi>{cause}</bdi>
    </span>
  );
}

function Summary({ sentences: [verdict, ...rest] }: { sentences: string[] }) {
  return (
    <details class="more comparison-summary">
      <summary>{verdict}</summary>
      {rest.map((sentence) => (
        <p>{sentence}</p>
      ))}
    </details>
  );
}

function pair(title: string, show: (side: CompareSide) => string): Column<Comparison>[] {
  return [
    column.number(
      `${title} before`,
      { width: 104 },
      ({ base }) => base && <span class="dim">{show(base)}</span>,
    ),
    column.number(`${title} now`, { width: 88 }, ({ current }) => current && show(current)),
  ];
}

function changeColumn(title: string, read: (row: Comparison) => number | null): Column<Comparison> {
  const cell = (row: Comparison) => {
    const change = read(row);
    return change !== null && `${percent(change, 1)} %`;
  };
  return column.number(title, { width: 108 }, cell);
}

const meanChange = ({ base, current }: Comparison) =>
  base?.mean_ns && current ? current.mean_ns / base.mean_ns - 1 : null;

const COLUMNS: Column<Comparison>[] = [
  column.text('Zone', { width: 130, grow: 2 }, ({ label }) => <bdi title={label}>{label}</bdi>),
  column.text(
    'Verdict',
    { width: 116, grow: 1, hint: 'Whether it has changed by more than 5 % and the noise' },
    (row) => <Verdict {...row} />,
  ),
  changeColumn('Change', (row) => row.change),
  column.number(
    'Interval',
    { width: 116, hint: 'Where the change lies, 90 % surely' },
    ({ change_low: low, change_high: high }) =>
      low !== null && high !== null && `${percent(low, 0)} to ${percent(high, 0)} %`,
  ),
  column.text('Of', { width: 116 }, ({ aspect }) => aspect && ASPECTS[aspect]),
  ...pair('Median', (side) => formatDuration(side.p50_ns)),
  ...pair('Count', (side) => formatCount(side.count)),
  ...pair('Mean', (side) => formatDuration(side.mean_ns)),
  changeColumn('Mean change', meanChange),
  ...pair('Total', (side) => formatDuration(side.total_ns)),
];

function Candidates() {
  const paths = useQuery('compare/candidates', {}).data?.paths ?? [];
  const which = paths.length < MOST_CANDIDATES ? '' : `of the newest ${paths.length} `;
  return (
    <Empty title="Compare this trace with an earlier one">
      Type its path above{paths.length > 0 ? `, or pick one ${which}from the same folder:` : '.'}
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
  if (rangeNumber.value === null || pointedRange.value)
    return {
      query: { from, to },
      words: `${formatTime(from, 6)} to ${formatTime(to, 6)} of both traces`,
    };
  return {
    query: { from, to, set: frameSetId.value, frame: rangeNumber.value },
    words: `Frame ${formatCount(rangeNumber.value)} of both traces`,
  };
}

function ComparePanel() {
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
        {base && <SearchBox label="Filter zones" {...bind(search)} />}
        <span class="dim">{base && limits.words}</span>
      </Toolbar>
      {base ? (
        <Answer of={asked} empty={<NoZones search={search.value} />}>
          {({ matched, summary }) => (
            <>
              {matched === 0 && (
                <p class="more caution">
                  Nothing was compared: the traces have no zone in common
                  {limits.words && ' within the selection'}.
                </p>
              )}
              {matched > 0 && <Summary sentences={summary} />}
              <Table
                label="Comparison"
                rows={asked.rows}
                columns={COLUMNS}
                onOpen={({ site, name, by_name }) =>
                  site && findZones({ site, name: by_name ? name : undefined })
                }
              />
            </>
          )}
        </Answer>
      ) : (
        <Candidates />
      )}
    </>
  );
}

export const compare: Kind = {
  panels: [{ order: 120, name: 'compare', title: 'Compare', View: ComparePanel }],
  firstView: ({ compare_with: base }) => base && `panel=compare&base=${encodeURIComponent(base)}`,
};
