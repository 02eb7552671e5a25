/** What the panels share. */
import { computed } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { Id } from '../api/common';
import { formatCount, formatDuration } from '../base/format';
import { isReport } from '../net/kept/parts';
import { Slot } from '../plugin/kind';
import { arrangement, matcherOf } from '../state/arrangement';
import { isLimited, limitToRange, limitToTrack, selectedRange } from '../state/selection';
import { contents, peerWithId, processName, processSuffix, trackLabel } from '../state/trace';
import { Empty } from '../widgets/Answer';
import { bind, Check, Select } from '../widgets/controls';
import { type Column, column } from '../widgets/Table';

const MOST_THREAD_OPTIONS = 2000;

/** Of very many threads, it has those that the timeline's filter lets through, and counts the rest. */
const threadOptions = computed(() => {
  const all = contents.value.tracks.map((track): [Id, string] => [
    track.id,
    trackLabel(track) + processSuffix(track.process),
  ]);
  const first: [Id, string] = [0, 'All threads'];
  if (all.length <= MOST_THREAD_OPTIONS) return [first, ...all];
  const matches = matcherOf(arrangement.filter.value);
  const listed = all
    .filter(([, label]) => matches(label))
    .filter(([id], index) => index < MOST_THREAD_OPTIONS && id !== limitToTrack.value);
  const options = [...all.filter(([id]) => id === limitToTrack.value), ...listed];
  const rest = `${formatCount(all.length - options.length)} more: use Filter threads`;
  return [first, ...options, [0, rest] as [Id, string]];
});

function Limits({ threads }: { threads: boolean }) {
  const length =
    selectedRange.value && formatDuration(selectedRange.value.end - selectedRange.value.begin);
  return (
    <div class="limits">
      {threads && <Select label="Thread" {...bind(limitToTrack)} options={threadOptions.value} />}
      <span title="Select a range by dragging along the ruler, or by clicking a frame">
        <Check
          label={length ? `Limit to selection (${length})` : 'Limit to selection'}
          {...bind(limitToRange)}
        />
      </span>
    </div>
  );
}

interface ToolbarProps {
  /** What the panel can be limited to. */
  limits?: 'time' | 'time and thread';
  children?: ComponentChildren;
}

export function Toolbar({ limits, children }: ToolbarProps) {
  return (
    <div class="toolbar">
      {children}
      {limits && (isReport ? <Slot of="fixedLimits" /> : <Limits threads={limits !== 'time'} />)}
    </div>
  );
}

interface NothingProps {
  of: string;
  search?: string;
  children?: ComponentChildren;
}

/** Says why a list is empty: the search, the limits, or else what `children` says to do. */
export function Nothing({ of, search, children }: NothingProps) {
  const limited = isLimited.value;
  if (search)
    return (
      <Empty title={`No ${of} match “${search}”${limited ? ' within these limits' : ''}`}>
        Try fewer letters.
      </Empty>
    );
  if (limited)
    return (
      <Empty title={`No ${of} within these limits`}>Select a longer range or other threads.</Empty>
    );
  return <Empty title={`No ${of} in this trace`}>{children}</Empty>;
}

/** Whose a row is. There is no such column in a trace of one process. */
export function processColumns<Row>(processOf: (row: Row) => Id): Column<Row>[] {
  const cell = (row: Row) => {
    const name = processName(processOf(row));
    return <bdi title={name}>{peerWithId(processOf(row))?.label ?? name}</bdi>;
  };
  return contents.value.processes.length > 1
    ? [column.text('Process', { width: 76, grow: 1 }, cell)]
    : [];
}
