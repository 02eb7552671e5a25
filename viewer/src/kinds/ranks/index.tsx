/** Ranks: which rank or thread holds the others up, and whom the ranks wait for in MPI. */
import { signal } from '@preact/signals';
import { formatDuration, formatShare } from '../../base/format';
import { isReport } from '../../net/kept/parts';
import { Toolbar } from '../../panels/parts';
import type { Kind } from '../../plugin/kind';
import { goToSpan } from '../../state/actions';
import { goToRow } from '../../state/arrangement';
import { timeScope } from '../../state/selection';
import { summary, trackName } from '../../state/trace';
import { Answer, Empty } from '../../widgets/Answer';
import { bind, Choice } from '../../widgets/controls';
import { useChoice, usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { siteColumn } from '../zones/parts';
import { pointAtSite } from '../zones/state';
import type { Across, PeerWait, Spread } from './api';
import { RankChart } from './RankChart';

const CHOICES: [Across | 'peers', string][] = [
  ['ranks', 'Across ranks'],
  ['threads', 'Across threads'],
  ['peers', 'Waiting in MPI'],
];

/** As the route `imbalance/peers` has it. */
const MOST_PEERS = 1000;

const shown = signal<Across | 'peers'>('ranks');

/** A report of one process has nothing about ranks. */
const hasOnlyThreads = () => isReport && (summary.value?.processes ?? 0) < 2;

const SPREAD_COLUMNS: Column<Spread>[] = [
  siteColumn,
  column.text('Kind', { width: 78 }, ({ kind }) =>
    kind === 'wait' ? <span class="dim">{kind}</span> : kind,
  ),
  column.duration('Min', (row) => row.min_ns),
  column.duration('Mean', (row) => row.mean_ns),
  column.duration('Max', (row) => row.max_ns),
  column.number('Imbalance', { hint: 'How far the maximum is above the mean', width: 80 }, (row) =>
    formatShare(row.max_ns - row.mean_ns, row.mean_ns),
  ),
  column.text('Slowest', { width: 110, grow: 2 }, (row) => <bdi>{trackName(row.slowest)}</bdi>),
  column.number('Preempted', { hint: "Of the slowest one's time", width: 80 }, (row) =>
    row.preempted_ns === null ? '' : formatDuration(row.preempted_ns),
  ),
];

const PEER_COLUMNS: Column<PeerWait>[] = [
  column.text('Waited for', { width: 110 }, ({ peer }) =>
    peer === null ? 'collective calls' : `rank ${peer}`,
  ),
  column.duration('Time', (row) => row.wait_ns),
  column.count('Calls', (row) => row.count),
  column.count('By ranks', (row) => row.ranks),
  column.number('Most by', { width: 90 }, (row) => `rank ${row.most_by}`),
  column.duration('Longest', ({ longest }) => longest.end - longest.begin),
  column.text('On', { width: 110, grow: 1 }, ({ longest }) => trackName(longest.track)),
];

function NothingToCompare({ title }: { title: string }) {
  return (
    <Empty title={timeScope.value.from === undefined ? title : `${title} within the selection`}>
      <code>lapse record --mpi --openmp</code> records the ranks and threads of a parallel program.
    </Empty>
  );
}

function Spreads({ across }: { across: Across }) {
  const asked = usePages('imbalance', { ...timeScope.value, across });
  const choice = useChoice(asked, ({ site }) => `${site.id} ${site.name}`);
  const site = across === 'ranks' ? (choice.row ?? asked.top?.[0])?.site : undefined;
  const byRank = useQuery(
    'imbalance/zone',
    site ? { ...timeScope.value, site: site.id, name: site.name } : null,
  );
  const error = asked.data?.clock_error_ns;
  return (
    <>
      <Heading>{error ? `Each clock is aligned to within ${formatDuration(error)}` : ''}</Heading>
      <Answer of={asked} empty={<NothingToCompare title={`No zone ran on several ${across}`} />}>
        <div class="columns">
          <div class="column wide">
            <Table
              label="Imbalance"
              rows={asked.rows}
              columns={SPREAD_COLUMNS}
              isSelected={(row) => row.site.id === site?.id && row.site.name === site.name}
              onPoint={pointAtSite}
              onOpen={(row) => {
                choice.choose(row);
                goToRow(row.slowest);
              }}
            />
          </div>
          {site && (
            <div class="column">
              <Answer of={byRank}>{({ rows }) => <RankChart site={site} times={rows} />}</Answer>
            </div>
          )}
        </div>
      </Answer>
    </>
  );
}

function Peers() {
  const asked = useQuery('imbalance/peers', timeScope.value);
  return (
    <>
      <Heading>Time in blocking calls, by the rank that came last</Heading>
      <Answer of={asked} empty={<NothingToCompare title="No rank waited in MPI" />}>
        {({ rows }) => (
          <>
            <Table
              label="Waiting by peer"
              rows={rows}
              columns={PEER_COLUMNS}
              onOpen={({ longest }) => goToSpan(longest)}
            />
            {rows.length >= MOST_PEERS && (
              <p class="more">Only the peers that were waited for most are listed.</p>
            )}
          </>
        )}
      </Answer>
    </>
  );
}

function Heading({ children }: { children: string }) {
  return (
    <Toolbar limits="time">
      {!hasOnlyThreads() && <Choice label="Compare" {...bind(shown)} options={CHOICES} />}
      <span class="dim">{children}</span>
    </Toolbar>
  );
}

function ImbalancePanel() {
  if (hasOnlyThreads()) return <Spreads across="threads" />;
  return shown.value === 'peers' ? <Peers /> : <Spreads across={shown.value} />;
}

export const ranks: Kind = {
  panels: [{ order: 100, name: 'imbalance', title: 'Imbalance', View: ImbalancePanel }],
  peerOf: ({ rank }) => (rank === null ? undefined : { label: `rank ${rank}`, order: rank }),
};
