/** Where the samples fell: functions or lines beside their source, or a flame graph. */
import { computed, signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Id, Site, Sorting } from '../api/common';
import type { HotSpot, SampleScope, SpotKey, SpotsQuery } from '../api/sampling';
import { formatDuration, formatShare, plural } from '../base/format';
import { CallSource } from '../details/Source';
import { hasSamples, hotCall } from '../state/sampling';
import { SAMPLE_VIEWS, sampledSite, type SampleView, sampleView, scope } from '../state/selection';
import { hasZones, liveState } from '../state/trace';
import { Answer, Empty } from '../widgets/Answer';
import { CallLocation, CallName } from '../widgets/calls';
import { durationColumn, Meter } from '../widgets/cells';
import { Choice, SearchBox, Select } from '../widgets/controls';
import { type Column, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { Crumbs, FlameGraph } from './FlameGraph';
import { Toolbar } from './parts';
import { type Direction, DIRECTIONS, PARTS } from './tree';

const MOST_ZONE_OPTIONS = 500;
const VIEWS = Object.entries(SAMPLE_VIEWS) as [SampleView, string][];

const search = signal('');
const sorting = signal<Sorting<SpotKey>>({ sort: 'self_ns', descending: true });
const direction = signal<Direction>('top_down');
const sampleScope = computed((): SampleScope => ({
  ...scope.value,
  inside: sampledSite.value || undefined,
}));

function ZoneChoice() {
  const chosen = sampledSite.value;
  const listed = useQuery('sites', { offset: 0, limit: MOST_ZONE_OPTIONS }).data?.rows ?? [];
  const isListed = !chosen || listed.some(({ id }) => id === chosen);
  const other = useQuery('site', isListed ? null : { id: chosen }).data;
  const sites = other ? [other, ...listed] : listed;
  return (
    <Select
      label="Inside zones"
      value={chosen}
      options={[
        [0, 'Anywhere'],
        ...sites.map(({ id, name }): [Id, string] => [id, `Inside ${name}`]),
      ]}
      onChange={(id) => (sampledSite.value = id)}
    />
  );
}

function Heading({ children }: { children: ComponentChildren }) {
  const choose = (view: SampleView) => {
    sampleView.value = view;
    hotCall.value = null;
  };
  return (
    <Toolbar limits="time and thread">
      <Choice label="Show" value={sampleView.value} options={VIEWS} onChange={choose} />
      {hasZones.value && <ZoneChoice />}
      {children}
    </Toolbar>
  );
}

function NoneHere() {
  return (
    <Empty title="No samples within these limits">
      A thread is sampled only while it runs. Select a longer range, or other zones or threads.
    </Empty>
  );
}

function columnsFor(of: SpotsQuery['of'], all: number): Column<HotSpot, SpotKey>[] {
  const share = (
    title: string,
    sort: 'self_ns' | 'total_ns',
    hint: string,
  ): Column<HotSpot, SpotKey> => ({
    title,
    sort,
    hint,
    width: 72,
    numeric: true,
    cell: (row) => <Meter share={row[sort] / all}>{formatShare(row[sort], all)}</Meter>,
  });
  return [
    {
      title: 'Function',
      width: 130,
      grow: 3,
      sort: 'name',
      cell: (row) => <CallName call={row} plain />,
    },
    {
      title: of === 'lines' ? 'Line' : 'Source',
      width: 96,
      grow: 1,
      cell: (row) => <CallLocation call={row} />,
    },
    share('Self', 'self_ns', 'In its own code'),
    durationColumn('Self time', (row) => row.self_ns),
    share('Total', 'total_ns', 'With what it called; recursion counts once'),
    { ...durationColumn('Total time', (row: HotSpot) => row.total_ns), width: 78 },
  ];
}

function Spots({ of }: { of: SpotsQuery['of'] }) {
  const asked = usePages('samples/spots', {
    ...sampleScope.value,
    ...sorting.value,
    of,
    search: search.value || undefined,
  });
  const chosen = hotCall.value ?? asked.rows.get(0);
  const isChosen = (row: HotSpot) =>
    row.name === chosen?.name && row.file === chosen.file && row.line === chosen.line;
  return (
    <>
      <Heading>
        <SearchBox
          label="Filter functions"
          value={search.value}
          onChange={(text) => (search.value = text)}
        />
        <span class="dim">
          {asked.data &&
            `${plural(asked.data.samples, 'sample')}, ${formatDuration(asked.data.sampled_ns)}`}
        </span>
      </Heading>
      <Answer of={asked}>
        {({ total, samples, sampled_ns: all }) => {
          if (samples === 0) return <NoneHere />;
          if (total === 0) return <Empty title={`No functions match “${search.value}”`} />;
          return (
            <div class="columns">
              <div class="column spots">
                <Table
                  label={SAMPLE_VIEWS[of]}
                  rows={asked.rows}
                  columns={columnsFor(of, all)}
                  sorting={sorting.value}
                  onSort={(order) => (sorting.value = order)}
                  isSelected={isChosen}
                  onOpen={(row) => (hotCall.value = row)}
                />
              </div>
              <section class="column costed" aria-label="Cost per line">
                {chosen?.file ? (
                  <CallSource at={chosen} scope={sampleScope.value} />
                ) : (
                  <Empty title="No source lines for this function">
                    Build {chosen?.module || 'it'} with <code>-g</code>, or install its debug
                    symbols.
                  </Empty>
                )}
              </section>
            </div>
          );
        }}
      </Answer>
    </>
  );
}

function Flames() {
  const [path, setPath] = useState<Site[]>([]);
  const query = { ...sampleScope.value, direction: direction.value, parts: PARTS };
  const asked = useQuery('samples/tree', { ...query, path: path.map(({ id }) => id) });
  const turn = (chosen: Direction) => {
    direction.value = chosen;
    setPath([]);
  };
  return (
    <>
      <Heading>
        <Choice label="Direction" value={direction.value} options={DIRECTIONS} onChange={turn} />
        <Crumbs path={path} onChange={setPath} />
        <span class="dim">{asked.data && formatDuration(asked.data.total_ns)}</span>
      </Heading>
      <Answer of={asked}>
        {(tree) =>
          tree.nodes.length === 0 ? (
            <NoneHere />
          ) : (
            <FlameGraph
              sampled
              tree={tree}
              direction={direction.value}
              onNarrow={(functions) => asked.current && setPath([...path, ...functions])}
              onWiden={() => setPath(path.slice(0, -1))}
            />
          )
        }
      </Answer>
    </>
  );
}

export function SamplesPanel() {
  if (hasSamples.value)
    return sampleView.value === 'flame' ? <Flames /> : <Spots of={sampleView.value} />;
  return (
    <Empty title="No samples in this trace">
      {liveState.value === 'connected' ? (
        'Tick Sampling in the bar above.'
      ) : (
        <>
          Record with <code>lapse record --sample</code>, which also shows when each thread waited
          and on which core it ran.
        </>
      )}{' '}
      Samples show what ran between and inside the zones, with no change to the code.
    </Empty>
  );
}
