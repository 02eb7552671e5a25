/** All zones of one site: their histogram, their groups, and a list that leads to each. */
import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import type { Id, Sorting } from '../api/common';
import type { FindQuery, Grouping, Histogram, Zone, ZoneGroup } from '../api/zones';
import { formatCount, formatDuration, formatTime } from '../base/format';
import { goToZone } from '../state/actions';
import { dialog } from '../state/dialog';
import { scope, soughtSite, zone as selectedZone } from '../state/selection';
import { trackName } from '../state/trace';
import { Answer, Empty } from '../widgets/Answer';
import { countColumn, durationColumn, SiteName } from '../widgets/cells';
import { Check, Select } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { Icon, IconButton } from '../widgets/Icon';
import { type Column, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { type Brush, HistogramView } from './HistogramView';
import { Nothing, Toolbar } from './parts';

const MOST_LISTED = 100_000;
const GROUPINGS = ['name', 'text', 'value', 'thread', 'parent'] as const;

const logTime = signal(true);
const logCount = signal(false);
const selfTime = signal(false);
const grouping = signal<Grouping | undefined>(undefined);
const sorting = signal<Sorting<'begin' | 'duration'>>({ sort: 'duration', descending: true });

const openSearch = () => (dialog.value = 'search');

function Figures({ of }: { of: Histogram }) {
  const times = {
    Total: of.total_ns,
    Mean: of.mean_ns,
    Min: of.min_ns,
    Median: of.p50_ns,
    P90: of.p90_ns,
    P99: of.p99_ns,
    Max: of.max_ns,
  };
  const facts = Object.entries(times).map(([name, ns]): [string, string] => [
    name,
    formatDuration(ns),
  ]);
  return <Facts inline of={[['Count', formatCount(of.count)], ...facts]} />;
}

function Groups({
  query,
  chosen,
  onChoose,
}: {
  query: FindQuery;
  chosen?: string;
  onChoose: (key?: string) => void;
}) {
  const asked = usePages('find/groups', query);
  const columns: Column<ZoneGroup>[] = [
    {
      title: 'Group',
      width: 90,
      grow: 1,
      cell: ({ label }) => <bdi title={label}>{label || '(none)'}</bdi>,
    },
    { ...countColumn('Count', (group: ZoneGroup) => group.count), width: 72 },
    durationColumn('Total', (group) => group.total_ns),
    durationColumn('Mean', (group) => group.mean_ns),
  ];
  return (
    <Answer of={asked}>
      {() => (
        <Table
          label="Groups"
          rows={asked.rows}
          columns={columns}
          isSelected={({ key }) => key === chosen}
          onOpen={({ key }) => onChoose(key === chosen ? undefined : key)}
        />
      )}
    </Answer>
  );
}

function Zones({ query }: { query: FindQuery }) {
  const asked = usePages('find/zones', { ...query, ...sorting.value }, MOST_LISTED);
  const time = (zone: Zone) => (query.self ? zone.self_ns : zone.end - zone.begin);
  const note = ({ name, site, text, value }: Zone) =>
    [name !== site.name && name, text, value].filter(Boolean).join(' · ');
  const noted = asked.data?.rows.some(note);
  const columns: Column<Zone, 'begin' | 'duration'>[] = [
    {
      title: 'Start',
      width: 96,
      numeric: true,
      sort: 'begin',
      cell: ({ begin }) => formatTime(begin, 6),
    },
    { ...durationColumn(query.self ? 'Self' : 'Time', time), sort: 'duration' },
    { title: 'Thread', width: 70, grow: 1, cell: ({ track }) => trackName(track) },
    ...(noted
      ? [
          {
            title: 'Text',
            width: 60,
            grow: 1,
            cell: (zone: Zone) => <bdi title={note(zone)}>{note(zone)}</bdi>,
          },
        ]
      : []),
  ];
  const selected = selectedZone.value;
  return (
    <Answer of={asked}>
      {() => (
        <Table
          label="Zones"
          rows={asked.rows}
          columns={columns}
          sorting={sorting.value}
          onSort={(chosen) => (sorting.value = chosen)}
          isSelected={({ track, depth, begin }) =>
            selected?.track === track && selected.depth === depth && selected.begin === begin
          }
          onOpen={goToZone}
        />
      )}
    </Answer>
  );
}

function Results({ site }: { site: Id }) {
  const [brush, setBrush] = useState<Brush | null>(null);
  const [picked, setPicked] = useState<{ group_by?: Grouping; key?: string }>({});
  const group = picked.key !== undefined && picked.group_by === grouping.value ? picked : {};
  const all = { ...scope.value, site, self: selfTime.value };
  const asked = useQuery('find/histogram', { ...all, ...group, bins: 80, log: logTime.value });
  return (
    <div class="columns">
      <div class="column wide">
        <Answer of={asked}>
          {(histogram) =>
            histogram.count === 0 ? (
              <Nothing of="finished zones of this kind">
                They may all be unfinished, or under their threshold.
              </Nothing>
            ) : (
              <>
                <div class="toolbar wraps">
                  <Figures of={histogram} />
                </div>
                <HistogramView
                  histogram={histogram}
                  logCount={logCount.value}
                  brush={brush}
                  onBrush={setBrush}
                />
              </>
            )
          }
        </Answer>
      </div>
      {grouping.value && (
        <div class="column">
          <Groups
            query={{ ...all, ...brush, group_by: grouping.value }}
            chosen={group.key}
            onChoose={(key) => setPicked({ group_by: grouping.value, key })}
          />
        </div>
      )}
      <div class="column">
        {brush && (
          <div class="toolbar">
            {formatDuration(brush.min_ns)} to {formatDuration(brush.max_ns + 1)}
            <span class="spacer" />
            <IconButton icon="close" label="List all" onClick={() => setBrush(null)} />
          </div>
        )}
        <Zones query={{ ...all, ...brush, ...group }} />
      </div>
    </div>
  );
}

export function FindPanel() {
  const id = soughtSite.value;
  const site = useQuery('site', id ? { id } : null).data;
  if (!id)
    return (
      <Empty title="Choose a zone to see how its time varies">
        <button onClick={openSearch}>Search zones</button> or click a row in Statistics.
      </Empty>
    );
  return (
    <>
      <Toolbar limits="time and thread">
        <button class="sought" title="Choose another zone (/)" onClick={openSearch}>
          {site && <SiteName site={site} />}
          <Icon name="search" />
        </button>
        <Select
          label="Group by"
          value={grouping.value}
          options={[
            [undefined, 'No grouping'],
            ...GROUPINGS.map((by) => [by, `By ${by}`] as const),
          ]}
          onChange={(by) => (grouping.value = by)}
        />
        <Check label="Log time" value={logTime.value} onChange={(on) => (logTime.value = on)} />
        <Check label="Log count" value={logCount.value} onChange={(on) => (logCount.value = on)} />
        <Check label="Self time" value={selfTime.value} onChange={(on) => (selfTime.value = on)} />
      </Toolbar>
      <Results key={`${id} ${String(selfTime.value)}`} site={id} />
    </>
  );
}
