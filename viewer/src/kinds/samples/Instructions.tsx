/** The instructions of the real function around a call, each with its cost and its source line. */
import type { Call, SampleScope } from '../../api/stacks';
import { Answer } from '../../widgets/Answer';
import { Location, Share } from '../../widgets/cells';
import { usePages } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { Instruction } from './api';

function columnsFor(all: number): Column<Instruction>[] {
  const share = (title: string, key: 'self_ns' | 'total_ns', hint: string) =>
    column.number<Instruction>(
      title,
      { hint, width: 56 },
      (row) => row[key] > 0 && <Share part={row[key]} of={all} />,
    );
  return [
    share('Self', 'self_ns', 'A sample often falls just after the instruction that was slow'),
    share('Total', 'total_ns', 'With what it called'),
    column.text('Address', { width: 64 }, (row) => (
      <code class="dim">0x{row.address.toString(16)}</code>
    )),
    column.text('Instruction', { width: 130, grow: 3 }, (row) => (
      <code title={row.inlined_function ? `Inlined from ${row.inlined_function}` : row.instruction}>
        {row.instruction}
      </code>
    )),
    column.text(
      'Source',
      { width: 110, grow: 3 },
      (row) =>
        (row.starts_line || row.total_ns > 0) &&
        (row.source ? (
          <code title={`${row.file}:${row.line}`}>
            <span class="dim">{row.line}</span> {row.source}
          </code>
        ) : (
          <Location of={row} />
        )),
    ),
  ];
}

export function Instructions({ at, scope }: { at: Call; scope: SampleScope }) {
  const asked = usePages('samples/instructions', { ...scope, location: at.location });
  return (
    <Answer of={asked}>
      {({ sampled_ns: all, hottest }) => (
        <Table
          key={asked.key}
          label="Instructions"
          rows={asked.rows}
          columns={columnsFor(all)}
          reveal={hottest}
        />
      )}
    </Answer>
  );
}
