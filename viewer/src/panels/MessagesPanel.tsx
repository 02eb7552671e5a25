import { signal } from '@preact/signals';
import type { Message } from '../api/events';
import { formatTime, plural, severityName } from '../base/format';
import { goToMessage } from '../state/actions';
import { pointedTime, scope } from '../state/selection';
import { palette } from '../state/theme';
import { trackName } from '../state/trace';
import { Answer } from '../widgets/Answer';
import { SearchBox, Select } from '../widgets/controls';
import { type Column, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { Nothing, Toolbar } from './parts';

const search = signal('');
const leastSeverity = signal(0);

const SEVERITY_OPTIONS = [0, 1, 2, 3, 4].map(
  (level) => [level, level ? `From ${severityName(level)} up` : 'All severities'] as const,
);

const COLUMNS: Column<Message>[] = [
  { title: 'Time', width: 128, numeric: true, cell: ({ time }) => formatTime(time) },
  { title: 'Thread', width: 130, cell: ({ track }) => trackName(track) },
  {
    title: 'Severity',
    width: 72,
    cell: ({ severity }) => (
      <span class={`severity-${severityName(severity)}`}>{severityName(severity)}</span>
    ),
  },
  {
    title: 'Message',
    width: 200,
    grow: 1,
    cell: ({ text, color, stack }) => (
      <span class="zone-name" title={text}>
        {color !== 0 && <i style={{ background: palette.value.ink(color) }} />}
        <bdi>{text}</bdi>
        {stack > 0 && (
          <span class="tag" title="Click for its call stack">
            stack
          </span>
        )}
      </span>
    ),
  },
];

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
        <SearchBox
          label="Filter messages"
          value={search.value}
          onChange={(text) => (search.value = text)}
        />
        <Select
          label="Severity"
          value={leastSeverity.value}
          options={SEVERITY_OPTIONS}
          onChange={(level) => (leastSeverity.value = level)}
        />
        <span class="dim">{asked.data && plural(asked.data.total, 'message')}</span>
      </Toolbar>
      <Answer of={asked}>
        {({ total }) =>
          total === 0 ? (
            nothing
          ) : (
            <Table
              label="Messages"
              tail
              reveal={upToPointed && upToPointed.total - 1}
              rows={asked.rows}
              columns={COLUMNS}
              isSelected={({ time }) => time === pointed}
              onOpen={goToMessage}
            />
          )
        }
      </Answer>
    </>
  );
}
