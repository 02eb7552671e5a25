/** What the panels share. */
import { computed } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { Id, Site } from '../api/common';
import { formatCount, formatDuration } from '../base/format';
import { arrangement, matcherOf } from '../state/arrangement';
import { hasSamples } from '../state/sampling';
import {
  isLimited,
  limitToRange,
  limitToTrack,
  panel,
  pointAt,
  range,
  zonesOf,
} from '../state/selection';
import { contents, processName, trackLabel } from '../state/trace';
import { Empty } from '../widgets/Answer';
import { Location, SiteName } from '../widgets/cells';
import { Check, Select } from '../widgets/controls';
import type { Column } from '../widgets/Table';

const MOST_THREAD_OPTIONS = 2000;

/** Of very many threads, it has those that the timeline's filter lets through, and counts the rest. */
const threadOptions = computed(() => {
  const { tracks, processes } = contents.value;
  const all = tracks.map((track): [Id, string] => {
    const owner = processes.length > 1 ? ` (${processName(track.process) ?? ''})` : '';
    return [track.id, trackLabel(track) + owner];
  });
  const first: [Id, string] = [0, 'All threads'];
  if (all.length <= MOST_THREAD_OPTIONS) return [first, ...all];
  const matches = matcherOf(arrangement.value.filter);
  const listed = all
    .filter(([, label]) => matches(label))
    .filter(([id], index) => index < MOST_THREAD_OPTIONS && id !== limitToTrack.value);
  const options = [...all.filter(([id]) => id === limitToTrack.value), ...listed];
  const rest = `${formatCount(all.length - options.length)} more: use Filter threads`;
  return [first, ...options, [0, rest] as [Id, string]];
});

function Limits({ threads }: { threads: boolean }) {
  const length = range.value && formatDuration(range.value.end - range.value.begin);
  return (
    <div class="limits">
      {threads && (
        <Select
          label="Thread"
          value={limitToTrack.value}
          options={threadOptions.value}
          onChange={(id) => (limitToTrack.value = id)}
        />
      )}
      <span title="Select a range by dragging along the ruler, or by clicking a frame">
        <Check
          label={length ? `Limit to selection (${length})` : 'Limit to selection'}
          value={limitToRange.value}
          onChange={(limit) => (limitToRange.value = limit)}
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
      {limits && <Limits threads={limits !== 'time'} />}
    </div>
  );
}

/** Says why a list is empty: the search, the limits, or else what `children` says to do. */
export function Nothing({
  of,
  search,
  children,
}: {
  of: string;
  search?: string;
  children?: ComponentChildren;
}) {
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

export function NoZones({ search }: { search?: string }) {
  return (
    <Nothing of="zones" search={search}>
      Mark code with <code>LAPSE_ZONE("name")</code> and record again.
      {hasSamples.value && (
        <>
          {' '}
          Its{' '}
          <button class="link" onClick={() => (panel.value = 'samples')}>
            samples
          </button>{' '}
          show what ran.
        </>
      )}
    </Nothing>
  );
}

export function pointAtSite(row: { site: Site | null } | null): void {
  pointAt(row?.site?.id ? zonesOf(row.site) : null);
}

export const siteColumn: Column<{ site: Site | null }> = {
  title: 'Zone',
  width: 170,
  grow: 3,
  cell: ({ site }) => <SiteName site={site} />,
};

/** Whose a lock or a pool is. There is no such column in a trace of one process. */
export function processColumns<Row>(processOf: (row: Row) => Id): Column<Row>[] {
  const { processes } = contents.value;
  const ranks = new Map(processes.map(({ id, rank }) => [id, rank]));
  const cell = (row: Row) => {
    const [name, rank] = [processName(processOf(row)), ranks.get(processOf(row)) ?? null];
    return <bdi title={name}>{rank === null ? name : `rank ${rank}`}</bdi>;
  };
  return processes.length > 1 ? [{ title: 'Process', width: 76, grow: 1, cell }] : [];
}

export const sourceColumn: Column<{ site: Site | null }> = {
  title: 'Source',
  width: 110,
  grow: 1,
  cell: ({ site }) => site && <Location of={site} />,
};
