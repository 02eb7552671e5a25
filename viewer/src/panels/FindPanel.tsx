/** All zones of one site: their histogram, their groups, and a list that leads to each. */
import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import type { Sorting } from '../api/common';
import type { FindQuery, Grouping, Histogram, Zone, ZoneGroup } from '../api/zones';
import { formatCount, formatDuration, formatDurations, formatTime } from '../base/format';
import { findZones, goToZone } from '../state/actions';
import { dialog } from '../state/dialog';
import {
  foundWantsFocus,
  type Highlight,
  scope,
  sought,
  zone as selectedZone,
} from '../state/selection';
import { trackName } from '../state/trace';
import { Answer, Empty } from '../widgets/Answer';
import { countColumn, durationColumn, SiteName } from '../widgets/cells';
import { Check, Choice, Select } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { Icon, IconButton } from '../widgets/Icon';
import { type Column, Table } from '../widgets/Table';
import { useChoice } from '../widgets/use-choice';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { type Brush, HistogramView } from './HistogramView';
import { Nothing, Toolbar } from './parts';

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

const GROUP_COLUMNS: Column<ZoneGroup>[] = [
  {
    title: 'Group',
    width: 90,
    grow: 1,
    cell: ({ key, label }) => {
      const name = grouping.value === 'thread' ? trackName(Number(key)) : label;
      return <bdi title={name}>{name || '(none)'}</bdi>;
    },
  },
  { ...countColumn('Count', (group: ZoneGroup) => group.count), width: 72 },
  durationColumn('Total', (group) => group.total_ns),
  durationColumn('Mean', (group) => group.mean_ns),
];

/** The groups of the zones, and the one that was chosen if it is among them. */
function useGroups(query: FindQuery) {
  const by = grouping.value;
  const asked = usePages('find/groups', by ? { ...query, group_by: by } : null);
  const top = asked.top?.map(({ key }) => ({ group_by: by, key }));
  const choice = useChoice({ key: asked.key, top }, (group) => `${group.group_by} ${group.key}`);
  const chosen = top ? choice.row : choice.lastChosen;
  const group = chosen?.group_by === by ? chosen : undefined;
  const list = by && (
    <div class="column">
      <Answer of={asked}>
        {() => (
          <Table
            label="Groups"
            rows={asked.rows}
            columns={GROUP_COLUMNS}
            isSelected={({ key }) => key === group?.key}
            onOpen={({ key }) =>
              choice.choose(key === group?.key ? undefined : { group_by: by, key })
            }
          />
        )}
      </Answer>
    </div>
  );
  return { group, list };
}

function Zones({ query }: { query: FindQuery }) {
  const asked = usePages('find/zones', { ...query, ...sorting.value });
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
    {
      ...durationColumn(query.self ? 'Self' : query.unfinished ? 'So far' : 'Time', time),
      sort: 'duration',
    },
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
      {({ total }) =>
        total === 0 ? (
          query.min_ns !== undefined && <Empty title="No zones in this part of the histogram" />
        ) : (
          <Table
            label={query.unfinished ? 'Unfinished zones' : 'Zones'}
            rows={asked.rows}
            columns={columns}
            sorting={sorting.value}
            onSort={(chosen) => (sorting.value = chosen)}
            isSelected={({ track, depth, begin }) =>
              selected?.track === track && selected.depth === depth && selected.begin === begin
            }
            onOpen={goToZone}
            wantsFocus={foundWantsFocus}
          />
        )
      }
    </Answer>
  );
}

function Results({ of: { site, name } }: { of: Highlight }) {
  const [brush, setBrush] = useState<Brush | null>(null);
  const [wantsUnfinished, setWantsUnfinished] = useState(false);
  const all = { ...scope.value, site, name, self: selfTime.value };
  const { group, list: groups } = useGroups({ ...all, ...brush });
  const asked = useQuery('find/histogram', { ...all, ...group, bins: 80, log: logTime.value });
  const { count, unfinished = 0 } = asked.data ?? {};
  const listsUnfinished = unfinished > 0 && (wantsUnfinished || count === 0);
  const chooseBrush = (chosen: Brush | null) => {
    setBrush(chosen);
    setWantsUnfinished(false);
  };
  return (
    <div class="columns">
      <div class="column wide">
        <Answer of={asked}>
          {(histogram) =>
            histogram.count === 0 ? (
              <Nothing of="finished zones of this kind">
                {unfinished === 0 && 'They may all be under their threshold.'}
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
                  onBrush={chooseBrush}
                />
              </>
            )
          }
        </Answer>
      </div>
      {groups}
      <div class="column">
        {unfinished > 0 && (
          <div class="toolbar">
            <Choice
              label="List"
              value={listsUnfinished}
              options={[
                [false, `${formatCount(count ?? 0)} finished`],
                [true, `${formatCount(unfinished)} unfinished`],
              ]}
              onChange={setWantsUnfinished}
            />
          </div>
        )}
        {brush && !listsUnfinished && (
          <div class="toolbar">
            {formatDurations(brush.min_ns, brush.max_ns + 1)}
            <span class="spacer" />
            <IconButton icon="close" label="List all" onClick={() => setBrush(null)} />
          </div>
        )}
        <Zones query={{ ...all, ...group, ...(listsUnfinished ? { unfinished: true } : brush) }} />
      </div>
    </div>
  );
}

export function FindPanel() {
  const zones = sought.value;
  const site = useQuery('site', zones && { id: zones.site }).data;
  if (!zones)
    return (
      <Empty title="Choose a zone to see how its time varies">
        <button onClick={openSearch}>Search zones</button> or click a row in Statistics.
      </Empty>
    );
  return (
    <>
      <Toolbar limits="time and thread">
        <button class="sought" title="Choose another zone (/)" onClick={openSearch}>
          {site && <SiteName site={{ ...site, name: zones.name ?? site.name }} />}
          <Icon name="search" />
        </button>
        {site && zones.name && (
          <button class="link" onClick={() => findZones({ site: site.id })}>
            All of <bdi>{site.name}</bdi>
          </button>
        )}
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
      <Results key={JSON.stringify([zones, selfTime.value])} of={zones} />
    </>
  );
}
