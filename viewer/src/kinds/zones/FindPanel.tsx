/** All zones of one site: their histogram, their groups, and a list that leads to each. */
import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import type { Sorting } from '../../api/common';
import { formatCount, formatDuration, formatDurations, formatTime } from '../../base/format';
import { Nothing, Toolbar } from '../../panels/parts';
import { goToSpan } from '../../state/actions';
import { closeDialog, dialog } from '../../state/overlays';
import { scope, selectedSpan } from '../../state/selection';
import { trackName } from '../../state/trace';
import { Answer, Empty } from '../../widgets/Answer';
import { SiteName } from '../../widgets/cells';
import { bind, Check, Choice, Link, Select } from '../../widgets/controls';
import { type Fact, Facts } from '../../widgets/Facts';
import { Icon, IconButton } from '../../widgets/Icon';
import { useChoice, usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { FindQuery, Grouping, Histogram, Zone, ZoneGroup } from './api';
import { type Brush, HistogramView } from './HistogramView';
import { SiteSearch } from './SiteSearch';
import { findSite, findZones, foundWantsFocus, type Highlight, searched } from './state';

const GROUPINGS = ['name', 'text', 'value', 'thread', 'parent'] as const;

const logTime = signal(true);
const logCount = signal(false);
const selfTime = signal(false);
const grouping = signal<Grouping | undefined>(undefined);
const sorting = signal<Sorting<'begin' | 'duration'>>({ sort: 'duration', descending: true });

export function openSearch(): void {
  dialog.value = (
    <SiteSearch title="Find zone" runTimeNames onChoose={findSite} onClose={closeDialog} />
  );
}

function Figures({ of }: { of: Histogram }) {
  const spread = { Min: of.min_ns, Median: of.p50_ns, P90: of.p90_ns, P99: of.p99_ns };
  const times = { Total: of.total_ns, Mean: of.mean_ns, ...spread, Max: of.max_ns };
  const facts = Object.entries(times).map(([name, ns]): Fact => [name, formatDuration(ns)]);
  return <Facts inline of={[['Count', formatCount(of.count)], ...facts]} />;
}

const GROUP_COLUMNS: Column<ZoneGroup>[] = [
  column.text('Group', { width: 90, grow: 1 }, ({ key, label }) => {
    const name = grouping.value === 'thread' ? trackName(Number(key)) : label;
    return <bdi title={name}>{name || '(none)'}</bdi>;
  }),
  column.count('Count', (group) => group.count, { width: 72 }),
  column.duration('Total', (group) => group.total_ns),
  column.duration('Mean', (group) => group.mean_ns),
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
        <Table
          label="Groups"
          rows={asked.rows}
          columns={GROUP_COLUMNS}
          isSelected={({ key }) => key === group?.key}
          onOpen={({ key }) =>
            choice.choose(key === group?.key ? undefined : { group_by: by, key })
          }
        />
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
  const columns: Column<Zone, 'begin' | 'duration'>[] = [
    column.number('Start', { width: 96, sort: 'begin' }, ({ begin }) => formatTime(begin, 6)),
    column.duration(query.self ? 'Self' : query.unfinished ? 'So far' : 'Time', time, {
      sort: 'duration',
    }),
    column.text('Thread', { width: 70, grow: 1 }, ({ track }) => trackName(track)),
  ];
  if (asked.data?.rows.some(note))
    columns.push(
      column.text('Text', { width: 60, grow: 1 }, (zone: Zone) => (
        <bdi title={note(zone)}>{note(zone)}</bdi>
      )),
    );
  const selected = selectedSpan.value;
  return (
    <Answer
      of={asked}
      empty={query.min_ns !== undefined && <Empty title="No zones in this part of the histogram" />}
    >
      <Table
        label={query.unfinished ? 'Unfinished zones' : 'Zones'}
        rows={asked.rows}
        columns={columns}
        sorting={sorting}
        isSelected={({ track, depth, begin }) =>
          selected?.track === track && selected.depth === depth && selected.begin === begin
        }
        onOpen={goToSpan}
        wantsFocus={foundWantsFocus}
      />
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
  const zones = searched.value;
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
        <button class="searched" title="Choose another zone (/)" onClick={openSearch}>
          {site && <SiteName site={{ ...site, name: zones.name ?? site.name }} />}
          <Icon name="search" />
        </button>
        {site && zones.name && (
          <Link onClick={() => findZones({ site: site.id })}>
            All of <bdi>{site.name}</bdi>
          </Link>
        )}
        <Select
          label="Group by"
          {...bind(grouping)}
          options={[
            [undefined, 'No grouping'],
            ...GROUPINGS.map((by) => [by, `By ${by}`] as const),
          ]}
        />
        <Check label="Log time" {...bind(logTime)} />
        <Check label="Log count" {...bind(logCount)} />
        <Check label="Self time" {...bind(selfTime)} />
      </Toolbar>
      <Results key={JSON.stringify([zones, selfTime.value])} of={zones} />
    </>
  );
}
