/** Which rank or thread holds the others up, and whom the ranks wait for in MPI. */
import { signal } from '@preact/signals';
import type { Across, PeerWait, Spread } from '../api/imbalance';
import { formatDuration, formatShare } from '../base/format';
import { goToRow, goToZone } from '../state/actions';
import { scope } from '../state/selection';
import { trackName } from '../state/trace';
import { Answer, Empty } from '../widgets/Answer';
import { countColumn, durationColumn } from '../widgets/cells';
import { Choice } from '../widgets/controls';
import { type Column, listed, Table } from '../widgets/Table';
import { useChoice } from '../widgets/use-choice';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { pointAtSite, siteColumn, Toolbar } from './parts';
import { RankChart } from './RankChart';

const SUBJECTS: [Across | 'peers', string][] = [
  ['ranks', 'Across ranks'],
  ['threads', 'Across threads'],
  ['peers', 'Waiting in MPI'],
];

/** As the route `imbalance/peers` has it. */
const MOST_PEERS = 1000;

const subject = signal<Across | 'peers'>('ranks');

const SPREAD_COLUMNS: Column<Spread>[] = [
  siteColumn,
  {
    title: 'Kind',
    width: 44,
    cell: ({ waits }) => (waits ? <span class="dim">wait</span> : 'work'),
  },
  durationColumn('Min', (row) => row.min_ns),
  durationColumn('Mean', (row) => row.mean_ns),
  durationColumn('Max', (row) => row.max_ns),
  {
    title: 'Imbalance',
    hint: 'How far the maximum is above the mean',
    width: 80,
    numeric: true,
    cell: (row) => formatShare(row.max_ns - row.mean_ns, row.mean_ns),
  },
  { title: 'Slowest', width: 110, grow: 2, cell: (row) => <bdi>{trackName(row.slowest)}</bdi> },
];

const PEER_COLUMNS: Column<PeerWait>[] = [
  {
    title: 'Waited for',
    width: 110,
    cell: ({ peer }) => (peer === null ? 'collective calls' : `rank ${peer}`),
  },
  durationColumn('Time', (row) => row.wait_ns),
  countColumn('Calls', (row) => row.count),
  countColumn('By ranks', (row) => row.ranks),
  { title: 'Most by', width: 90, numeric: true, cell: (row) => `rank ${row.most_by}` },
  durationColumn('Longest', ({ longest }) => longest.end - longest.begin),
  { title: 'On', width: 110, grow: 1, cell: ({ longest }) => trackName(longest.track) },
];

const times = () => ({ from: scope.value.from, to: scope.value.to });

function NothingToCompare({ title }: { title: string }) {
  return (
    <Empty title={times().from === undefined ? title : `${title} within the selection`}>
      <code>lapse record --mpi --openmp</code> records the ranks and threads of a parallel program.
    </Empty>
  );
}

function Spreads({ across }: { across: Across }) {
  const asked = usePages('imbalance', { ...times(), across });
  const choice = useChoice(asked, ({ site }) => `${site.id} ${site.name}`);
  const site = across === 'ranks' ? (choice.row ?? asked.top?.[0])?.site : undefined;
  const byRank = useQuery(
    'imbalance/zone',
    site ? { ...times(), site: site.id, name: site.name } : null,
  );
  const error = asked.data?.clock_error_ns;
  return (
    <>
      <Heading>{error ? `Each clock is aligned to within ${formatDuration(error)}` : ''}</Heading>
      <Answer of={asked}>
        {({ total }) =>
          total === 0 ? (
            <NothingToCompare title={`No zone ran on several ${across}`} />
          ) : (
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
                  <Answer of={byRank}>
                    {({ rows }) => <RankChart site={site} times={rows} />}
                  </Answer>
                </div>
              )}
            </div>
          )
        }
      </Answer>
    </>
  );
}

function Peers() {
  const asked = useQuery('imbalance/peers', times());
  return (
    <>
      <Heading>Time in blocking calls, by the rank that came last</Heading>
      <Answer of={asked}>
        {({ rows }) =>
          rows.length === 0 ? (
            <NothingToCompare title="No rank waited in MPI" />
          ) : (
            <>
              <Table
                label="Waiting by peer"
                rows={listed(rows)}
                columns={PEER_COLUMNS}
                onOpen={({ longest }) => goToZone(longest)}
              />
              {rows.length >= MOST_PEERS && (
                <p class="more">Only the peers that were waited for most are listed.</p>
              )}
            </>
          )
        }
      </Answer>
    </>
  );
}

function Heading({ children }: { children: string }) {
  return (
    <Toolbar limits="time">
      <Choice
        label="Compare"
        value={subject.value}
        options={SUBJECTS}
        onChange={(value) => (subject.value = value)}
      />
      <span class="dim">{children}</span>
    </Toolbar>
  );
}

export function ImbalancePanel() {
  return subject.value === 'peers' ? <Peers /> : <Spreads across={subject.value} />;
}
