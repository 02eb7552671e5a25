/** SQL over the trace, with the tables' columns at hand. */
import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import type { SqlResult } from '../api/trace';
import { formatCount, plural } from '../base/format';
import { visitRange } from '../state/actions';
import { timeScope } from '../state/selection';
import { Answer, Empty } from '../widgets/Answer';
import { useJob } from '../widgets/queries';
import { type Column, column, Table } from '../widgets/Table';
import { Toolbar } from './parts';

const MOST_ROWS = 10_000;
const SCHEMA = "SELECT table_name, group_concat(column_name, ', ') FROM schema GROUP BY 1";

const draft = signal(`SELECT name, start_ns, duration_ns, thread
FROM zones
WHERE start_ns BETWEEN :from AND :to
ORDER BY duration_ns DESC
LIMIT 100`);

type Cells = SqlResult['rows'][number];

const cellOf = (value: Cells[number]) =>
  value === null ? <span class="dim">NULL</span> : <bdi title={String(value)}>{value}</bdi>;

function Result({ columns, rows }: SqlResult) {
  const shown = columns.map((title, index): Column<Cells> => {
    const numeric = rows.some((row) => typeof row[index] === 'number');
    const width = numeric ? { width: 120 } : { width: 140, grow: 1 };
    return column.text(title, { ...width, numeric }, (row) => cellOf(row[index] ?? null));
  });
  const start = columns.findIndex((name) => name === 'start_ns' || name === 'time_ns');
  const open = (row: Cells) => {
    const [begin, duration] = [row[start], row[columns.indexOf('duration_ns')]];
    if (typeof begin === 'number')
      visitRange({
        begin: Math.round(begin),
        end: Math.round(begin + Math.max(Number(duration) || 0, 0)),
      });
  };
  if (rows.length === 0) return <Empty title="No rows" />;
  return (
    <Table
      label="Result"
      scrolls
      rows={rows}
      columns={shown}
      onOpen={start >= 0 ? open : undefined}
    />
  );
}

function Schema() {
  const asked = useJob('schema', (job) => job.post('sql', { limit: 100 }, SCHEMA), false);
  return (
    <div class="schema">
      {asked.data?.rows.map(([table, columns]) => (
        <p>
          <strong>{table}</strong> <span class="dim">{columns}</span>
        </p>
      ))}
    </div>
  );
}

export function SqlPanel() {
  const [ran, setRan] = useState<{ sql: string; number: number } | null>(null);
  const query = { ...timeScope.value, limit: MOST_ROWS };
  const asked = useJob(
    ran && JSON.stringify([ran, query]),
    (job) => job.post('sql', query, ran?.sql ?? ''),
    false,
  );
  const run = () => setRan({ sql: draft.value, number: (ran?.number ?? 0) + 1 });
  const result = asked.data;
  return (
    <>
      <Toolbar limits="time">
        <button class="primary" title="Ctrl+Enter" onClick={run}>
          Run
        </button>
        {ran && <button onClick={() => setRan(null)}>Show tables</button>}
        <span class="dim">
          {!result
            ? ':from and :to are the ends of the trace, or of the selection if limited to it.'
            : result.truncated
              ? `Only the first ${formatCount(result.rows.length)} rows; lapse query gives all`
              : plural(result.rows.length, 'row')}
        </span>
      </Toolbar>
      <div class="columns">
        <div class="column">
          <textarea
            aria-label="SQL"
            spellcheck={false}
            value={draft.value}
            onInput={(event) => (draft.value = event.currentTarget.value)}
            onKeyDown={(event) =>
              event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run()
            }
          />
        </div>
        <div class="column wide">
          {ran ? <Answer of={asked}>{(rows) => <Result {...rows} />}</Answer> : <Schema />}
        </div>
      </div>
    </>
  );
}
