/** Where the samples fell: functions or lines beside their source, or a flame graph. */
import { computed, signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Id, Site, Sorting } from '../api/common';
import type { Call, HotSpot, SampleScope, SpotKey, SpotsQuery } from '../api/sampling';
import { formatDuration, formatShare, plural, siteLabel } from '../base/format';
import { CallSource } from '../details/Source';
import { hasSamples, hotCall } from '../state/sampling';
import { SAMPLE_VIEWS, sampledSite, type SampleView, sampleView, scope } from '../state/selection';
import { hasZones, liveState } from '../state/trace';
import { Answer, Empty } from '../widgets/Answer';
import { CallLocation, CallName } from '../widgets/calls';
import { durationColumn, Meter } from '../widgets/cells';
import { Choice, SearchBox, Select } from '../widgets/controls';
import { type Column, Table } from '../widgets/Table';
import { useChoice } from '../widgets/use-choice';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { Crumbs, FlameGraph, NothingBelow } from './FlameGraph';
import { Nothing, Toolbar } from './parts';
import { SiteSearch } from './SiteSearch';
import { type Direction, DIRECTIONS, PARTS } from './tree';

const MOST_ZONE_OPTIONS = 500;
const HOTTEST_FIRST: Sorting<SpotKey> = { sort: 'self_ns', descending: true };
const VIEWS = Object.entries(SAMPLE_VIEWS) as [SampleView, string][];

const search = signal('');
const sorting = signal(HOTTEST_FIRST);
const direction = signal<Direction>('top_down');
const sampleScope = computed((): SampleScope => ({
  ...scope.value,
  inside: sampledSite.value || undefined,
}));

function ZoneChoice() {
  const [searching, setSearching] = useState(false);
  const chosen = sampledSite.value;
  const { rows = [], total = 0 } =
    useQuery('sites', { offset: 0, limit: MOST_ZONE_OPTIONS }).data ?? {};
  const isListed = !chosen || rows.some(({ id }) => id === chosen);
  const other = useQuery('site', isListed ? null : { id: chosen }).data;
  const options: [Id | 'search', string][] = [[0, 'Anywhere']];
  if (total > rows.length) options.push(['search', `Search all ${plural(total, 'zone')}…`]);
  for (const site of other ? [other, ...rows] : rows)
    options.push([site.id, `Inside ${siteLabel(site)}`]);
  return (
    <>
      <Select<Id | 'search'>
        label="Inside zones"
        value={searching ? 'search' : chosen}
        options={options}
        onChange={(id) => (id === 'search' ? setSearching(true) : (sampledSite.value = id))}
      />
      {searching && (
        <SiteSearch
          title="Samples inside a zone"
          onChoose={({ id }) => (sampledSite.value = id)}
          onClose={() => setSearching(false)}
        />
      )}
    </>
  );
}

function Heading({ children }: { children: ComponentChildren }) {
  return (
    <Toolbar limits="time and thread">
      <Choice
        label="Show"
        value={sampleView.value}
        options={VIEWS}
        onChange={(view) => (sampleView.value = view)}
      />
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

const idOf = ({ name, file, line }: Call) => JSON.stringify([name, file, line]);

function Spots({ of }: { of: SpotsQuery['of'] }) {
  const asked = usePages('samples/spots', {
    ...sampleScope.value,
    ...sorting.value,
    of,
    search: search.value || undefined,
  });
  const choice = useChoice<Call>(asked, idOf);
  const chosen = choice.row ?? asked.top?.[0];
  const isChosen = (row: HotSpot) => chosen !== undefined && idOf(row) === idOf(chosen);
  const wanted = hotCall.value;
  useLayoutEffect(() => {
    if (!wanted) return;
    [search.value, sorting.value, hotCall.value] = ['', HOTTEST_FIRST, null];
    choice.choose(wanted);
  }, [wanted]);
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
        {asked.data && asked.data.cut_samples > 0 && (
          <span class="caution" title="The totals of outer functions lack this time">
            Stacks are cut short in {formatShare(asked.data.cut_ns, asked.data.sampled_ns)} of it
          </span>
        )}
      </Heading>
      <Answer of={asked}>
        {({ total, samples, sampled_ns: all }) => {
          if (samples === 0) return <NoneHere />;
          if (total === 0) return <Nothing of="functions" search={search.value} />;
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
                  onOpen={choice.choose}
                />
              </div>
              <section class="column costed" aria-label="Cost per line">
                {chosen?.file ? (
                  <CallSource at={chosen} scope={sampleScope.value} />
                ) : (
                  chosen && (
                    <Empty title="No source lines for this function">
                      Build {chosen.module || 'it'} with <code>-g</code>, or install its debug
                      symbols.
                    </Empty>
                  )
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
  const last = path.at(-1);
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
            last ? (
              <NothingBelow site={last} onWiden={() => setPath([])} />
            ) : (
              <NoneHere />
            )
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
