/** Which locks were waited for, and for one of them who waited behind whom. */
import type { LockStatistics, LockWait } from '../api/events';
import { formatTime, fullLocation, shortLocation } from '../base/format';
import { goToMoment } from '../state/actions';
import { isLimited, scope } from '../state/selection';
import { trackName } from '../state/trace';
import { zoomTo } from '../state/view';
import { Answer, Empty, More } from '../widgets/Answer';
import { countColumn, durationColumn } from '../widgets/cells';
import { type Column, listed, Table } from '../widgets/Table';
import { useChoice } from '../widgets/use-choice';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { Nothing, processColumns, Toolbar } from './parts';

/** As the route `locks/waits` has it. */
const MOST_WAITS = 200;

const lockColumns = (): Column<LockStatistics>[] => [
  {
    title: 'Lock',
    width: 100,
    grow: 1,
    cell: ({ lock }) => <bdi title={`${lock.name}\n${fullLocation(lock)}`}>{lock.name}</bdi>,
  },
  ...processColumns((row: LockStatistics) => row.lock.process),
  durationColumn('Waited', (row) => row.wait_ns),
  durationColumn('Max wait', (row) => row.max_wait_ns),
  durationColumn('Held', (row) => row.hold_ns),
  durationColumn('Max hold', (row) => row.max_hold_ns),
  { ...countColumn('Holds', (row: LockStatistics) => row.holds), width: 76 },
  { ...countColumn('Contended', (row: LockStatistics) => row.contended), width: 80 },
];

const WAIT_COLUMNS: Column<LockWait>[] = [
  durationColumn('Wait', (wait) => wait.wait_ns),
  { title: 'Start', width: 96, numeric: true, cell: ({ begin }) => formatTime(begin, 6) },
  {
    title: 'Thread',
    width: 80,
    grow: 1,
    cell: ({ track, site }) => <span title={site?.name}>{trackName(track)}</span>,
  },
  { title: 'Behind', width: 80, grow: 1, cell: ({ holder }) => trackName(holder) },
  {
    title: 'Held at',
    width: 90,
    grow: 2,
    cell: ({ held_at: site }) =>
      site && (
        <bdi title={fullLocation(site)}>
          {site.name} <span class="dim">{shortLocation(site)}</span>
        </bdi>
      ),
  },
];

function goToWait(wait: LockWait): void {
  goToMoment(wait.begin, wait.track);
  zoomTo(wait);
}

export function LocksPanel() {
  const asked = usePages('locks', scope.value);
  const choice = useChoice(asked, (row) => row.lock.id);
  const chosen = choice.row ?? asked.top?.[0];
  const lock = chosen?.lock.id;
  const waits = useQuery('locks/waits', lock ? { ...scope.value, lock } : null);
  return (
    <>
      <Toolbar limits="time and thread">
        <span class="dim">Locks by time waited, and the longest waits for the chosen one</span>
      </Toolbar>
      <Answer of={asked}>
        {({ total }) =>
          total === 0 ? (
            <Nothing of="locks">
              Use the lock wrappers in <code>lapse/locks.h</code> to see who waits for whom.
            </Nothing>
          ) : (
            <div class="columns">
              <div class="column figures">
                <Table
                  label="Locks"
                  rows={asked.rows}
                  columns={lockColumns()}
                  isSelected={(row) => row.lock.id === lock}
                  onOpen={choice.choose}
                />
              </div>
              <div class="column">
                <Answer of={waits}>
                  {({ rows }) =>
                    rows.length === 0 ? (
                      waits.current && (
                        <Empty
                          title={`No waits for this lock${isLimited.value ? ' within these limits' : ''}`}
                        />
                      )
                    ) : (
                      <>
                        <Table
                          label="Longest waits"
                          rows={listed(rows)}
                          columns={WAIT_COLUMNS}
                          onOpen={goToWait}
                        />
                        {rows.length >= MOST_WAITS && (
                          <More shown={rows.length} of={chosen?.contended ?? 0}>
                            Limit the time or the thread for others.
                          </More>
                        )}
                      </>
                    )
                  }
                </Answer>
              </div>
            </div>
          )
        }
      </Answer>
    </>
  );
}
