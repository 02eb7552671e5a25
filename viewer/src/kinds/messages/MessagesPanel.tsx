import { signal } from '@preact/signals';
import { formatTime, plural } from '../../base/format';
import { Nothing, Toolbar } from '../../panels/parts';
import { goToMoment, goToStack } from '../../state/actions';
import { pointedTime, scope, shownStack } from '../../state/selection';
import { palette } from '../../state/theme';
import { trackName } from '../../state/trace';
import { Answer } from '../../widgets/Answer';
import { bind, SearchBox, Select } from '../../widgets/controls';
import { usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { type Message, severityName } from './api';

const search = signal('');
const leastSeverity = signal(0);

const SEVERITY_OPTIONS = [0, 1, 2, 3, 4].map(
  (level) => [level, level ? `From ${severityName(level)} up` : 'All severities'] as const,
);

const COLUMNS: Column<Message>[] = [
  column.number('Time', { width: 128 }, ({ time }) => formatTime(time)),
  column.text('Thread', { width: 130 }, ({ track }) => trackName(track)),
  column.text('Severity', { width: 72 }, ({ severity }) => (
    <span class={`severity-${severityName(severity)}`}>{severityName(severity)}</span>
  )),
  column.text('Message', { width: 200, grow: 1 }, ({ text, color, stack }) => (
    <span class="zone-name" title={text}>
      {color !== 0 && <i style={{ background: palette.value.ink(color) }} />}
      <bdi>{text}</bdi>
      {stack > 0 && (
        <span class="tag" title="Click for its call stack">
          stack
        </span>
      )}
    </span>
  )),
];

export function goToMessage({ time, track, text, stack }: Omit<Message, 'severity' | 'color'>) {
  shownStack.value = null;
  if (stack) goToStack(time, track, { title: 'Message', facts: [['Text', text]], stack });
  else goToMoment(time, track);
}

export function MessagesPanel() {
  const query = {
    ...scope.value,
    search: search.value || undefined,
    min_severity: leastSeverity.value,
  };
  const asked = usePages('messages', query);
  const pointed = pointedTime.value;
  const isListed =
    pointed !== null && pointed >= (query.from ?? -Infinity) && pointed <= (query.to ?? Infinity);
  const upToPointed = useQuery(
    'messages',
    isListed ? { ...query, to: pointed, offset: 0, limit: 1 } : null,
  ).data;
  const nothing =
    leastSeverity.value > 0 ? (
      <Nothing of="messages this severe" search={search.value} />
    ) : (
      <Nothing of="messages" search={search.value}>
        Write some with <code>LAPSE_MESSAGE("text")</code>.
      </Nothing>
    );
  return (
    <>
      <Toolbar limits="time and thread">
        <SearchBox label="Filter messages" {...bind(search)} />
        <Select label="Severity" {...bind(leastSeverity)} options={SEVERITY_OPTIONS} />
        <span class="dim">{asked.data && plural(asked.data.total, 'message')}</span>
      </Toolbar>
      <Answer of={asked} empty={nothing}>
        <Table
          label="Messages"
          tail
          reveal={upToPointed && upToPointed.total - 1}
          rows={asked.rows}
          columns={COLUMNS}
          isSelected={({ time }) => time === pointed}
          onOpen={goToMessage}
        />
      </Answer>
    </>
  );
}
