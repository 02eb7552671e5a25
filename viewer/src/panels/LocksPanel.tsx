/** Which locks were waited for, and for one of them who waited behind whom. */
import { useState } from 'preact/hooks';
import type { LockStatistics, LockWait } from '../api/events';
import { formatTime, fullLocation, shortLocation } from '../base/format';
import { goToMoment } from '../state/actions';
import { scope } from '../state/selection';
import { trackName } from '../state/trace';
import { zoomTo } from '../state/view';
import { Answer, Empty } from '../widgets/Answer';
import { countColumn, durationColumn } from '../widgets/cells';
import { type Column, listed, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { useQuery } from '../widgets/use-query';
import { Nothing, Toolbar } from './parts';

const LOCK_COLUMNS: Column<LockStatistics>[] = [
  {
    title: 'Lock',
    width: 100,
    grow: 1,
    cell: ({ lock }) => <bdi title={`${lock.name}\n${fullLocation(lock)}`}>{lock.name}</bdi>,
  },
  durationColumn('Waited', (row) => row.wait_ns),
  durationColumn('Max wait', (row) => row.max_wait_ns),
  durationColumn('Held', (row) => row.hold_ns),
  durationColumn('Max hold', (row) => row.max_hold_ns),
  { ...countColumn('Holds', (row: LockStatistics) => row.holds), width: 76 },
  { ...countColumn('Contended', (row: LockStatistics) => row.contended), width: 80 },
];

const WAIT_COLUMNS: Column<LockWait>[] = [
  durationColumn('Wait', ({ begin, end }) => end - begin),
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
  const [chosen, setChosen] = useState<number>();
  const lock = chosen ?? asked.data?.rows[0]?.lock.id;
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
                  columns={LOCK_COLUMNS}
                  isSelected={(row) => row.lock.id === lock}
                  onOpen={(row) => setChosen(row.lock.id)}
                />
              </div>
              <div class="column">
                <Answer of={waits}>
                  {({ rows }) =>
                    rows.length === 0 ? (
                      <Empty title="No thread waited for this lock" />
                    ) : (
                      <Table
                        label="Longest waits"
                        rows={listed(rows)}
                        columns={WAIT_COLUMNS}
                        onOpen={goToWait}
                      />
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
