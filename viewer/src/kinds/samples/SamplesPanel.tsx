/** Where the samples fell: functions or lines beside their code, larger groups, or a flame graph. */
import { computed, signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Id, Sorting } from '../../api/common';
import type { Call, SampleScope } from '../../api/stacks';
import { formatDuration, formatShare, plural, siteLabel } from '../../base/format';
import { CallSource } from '../../details/Source';
import { isReport } from '../../net/kept/parts';
import { Nothing, Toolbar } from '../../panels/parts';
import { scope } from '../../state/selection';
import { liveState } from '../../state/trace';
import { Answer, Empty } from '../../widgets/Answer';
import { CallLocation, CallName, Share } from '../../widgets/cells';
import { bind, Check, Choice, SearchBox, Select } from '../../widgets/controls';
import { useChoice, usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { Flames } from '../zones/FlamePanel';
import { SiteSearch } from '../zones/SiteSearch';
import { hasZones } from '../zones/state';
import type { Direction } from '../zones/tree';
import type { HotSpot, SpotKey, SpotsQuery } from './api';
import { Instructions } from './Instructions';
import {
  hasSamples,
  hotCall,
  SAMPLE_VIEWS,
  sampledSite,
  type SampleView,
  sampleView,
  showsInlined,
  showsInstructions,
} from './state';

const MOST_ZONE_OPTIONS = 500;
const HOTTEST_FIRST: Sorting<SpotKey> = { sort: 'self_ns', descending: true };
const VIEWS = Object.entries(SAMPLE_VIEWS) as [SampleView, string][];

const search = signal('');
const sorting = signal(HOTTEST_FIRST);
const direction = signal<Direction>('top_down');
const sampleScope = computed((): SampleScope => ({
  ...scope.value,
  inside: sampledSite.value || undefined,
  inlined: showsInlined.value || undefined,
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
      <Choice label="Show" {...bind(sampleView)} options={VIEWS} />
      {hasZones.value && !isReport && <ZoneChoice />}
      {!isReport && <Check label="Inlined" {...bind(showsInlined)} />}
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

const GROUP_TITLES = { files: 'File', modules: 'Module', threads: 'Thread' };
const isCode = (of: SpotsQuery['of']): of is 'functions' | 'lines' => !(of in GROUP_TITLES);

function columnsFor(of: SpotsQuery['of'], all: number): Column<HotSpot, SpotKey>[] {
  const share = (
    title: string,
    sort: 'self_ns' | 'total_ns',
    hint: string,
  ): Column<HotSpot, SpotKey> =>
    column.number(title, { sort, hint, width: 72 }, (row) => <Share part={row[sort]} of={all} />);
  const names: Column<HotSpot, SpotKey>[] = isCode(of)
    ? [
        column.text('Function', { width: 130, grow: 3, sort: 'name' }, (row) => (
          <CallName call={row} plain />
        )),
        column.text(of === 'lines' ? 'Line' : 'Source', { width: 96, grow: 1 }, (row) => (
          <CallLocation call={row} />
        )),
      ]
    : [
        column.text(GROUP_TITLES[of], { width: 130, grow: 3, sort: 'name' }, (row) => (
          <bdi title={row.name}>{row.name}</bdi>
        )),
      ];
  return [
    ...names,
    share('Self', 'self_ns', 'In its own code'),
    column.duration('Self time', (row) => row.self_ns),
    share('Total', 'total_ns', 'With what it called; recursion counts once'),
    column.duration('Total time', (row) => row.total_ns, { width: 78 }),
  ];
}

const idOf = ({ name, file, line }: Call) => JSON.stringify([name, file, line]);

function Code({ at }: { at: Call }) {
  if (showsInstructions.value) return <Instructions at={at} scope={sampleScope.value} />;
  if (at.file) return <CallSource at={at} scope={sampleScope.value} />;
  return (
    <Empty title="No source lines for this function">
      Build {at.module || 'it'} with <code>-g</code>, or install its debug symbols.
    </Empty>
  );
}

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
        {isCode(of) && !isReport && <Check label="Instructions" {...bind(showsInstructions)} />}
        <SearchBox label="Filter functions" {...bind(search)} />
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
          if (total === 0)
            return <Nothing of={isCode(of) ? 'functions' : of} search={search.value} />;
          return (
            <div class="columns">
              <div class="column spots">
                <Table
                  label={SAMPLE_VIEWS[of]}
                  rows={asked.rows}
                  columns={columnsFor(of, all)}
                  sorting={sorting}
                  isSelected={isChosen}
                  onOpen={choice.choose}
                />
              </div>
              {isCode(of) && (
                <section class="column costed" aria-label="Cost per line">
                  {chosen && <Code at={chosen} />}
                </section>
              )}
            </div>
          );
        }}
      </Answer>
    </>
  );
}

export function SamplesPanel() {
  if (hasSamples.value && sampleView.value !== 'flame') return <Spots of={sampleView.value} />;
  const parts = { direction, Heading, Nothing: NoneHere };
  if (hasSamples.value) return <Flames route="samples/tree" scope={sampleScope.value} {...parts} />;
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
