/** What the panels share. */
import { computed } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { Id, Site } from '../api/common';
import { formatDuration } from '../base/format';
import { hasSamples } from '../state/sampling';
import { limitToRange, limitToTrack, panel, pointAt, range, scope } from '../state/selection';
import { contents, processName, trackLabel } from '../state/trace';
import { Empty } from '../widgets/Answer';
import { Location, SiteName } from '../widgets/cells';
import { Check, Select } from '../widgets/controls';
import type { Column } from '../widgets/Table';

const MOST_THREAD_OPTIONS = 2000;

const threadOptions = computed(() => {
  const { tracks, processes } = contents.value;
  const options = tracks.slice(0, MOST_THREAD_OPTIONS).map((track): [Id, string] => {
    const owner = processes.length > 1 ? ` (${processName(track.process) ?? ''})` : '';
    return [track.id, trackLabel(track) + owner];
  });
  return [[0, 'All threads'] as [Id, string], ...options];
});

function Limits({ threads }: { threads: boolean }) {
  const length = range.value && formatDuration(range.value.end - range.value.begin);
  return (
    <>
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
    </>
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
      <span class="spacer" />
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
  children: ComponentChildren;
}) {
  const { from, track } = scope.value;
  if (search) return <Empty title={`No ${of} match “${search}”`}>Try fewer letters.</Empty>;
  if (from !== undefined || track !== undefined)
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
  pointAt(row?.site?.id ? { site: row.site.id } : null);
}

export const siteColumn: Column<{ site: Site | null }> = {
  title: 'Zone',
  width: 170,
  grow: 3,
  cell: ({ site }) => <SiteName site={site} />,
};

export const sourceColumn: Column<{ site: Site | null }> = {
  title: 'Source',
  width: 110,
  grow: 1,
  cell: ({ site }) => site && <Location of={site} />,
};
