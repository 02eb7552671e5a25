/** Which locks were waited for, and for one of them who waited behind whom. */
import type { Site } from '../../api/common';
import { formatDuration, formatTime, fullLocation, shortLocation } from '../../base/format';
import { Nothing, processColumns, Toolbar } from '../../panels/parts';
import { goToMoment, showStack } from '../../state/actions';
import { isLimited, scope } from '../../state/selection';
import { trackName } from '../../state/trace';
import { zoomTo } from '../../state/view';
import { Answer, Empty, More } from '../../widgets/Answer';
import { withRemark } from '../../widgets/cells';
import { useChoice, usePages, useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { LockStatistics, LockWait } from './api';

/** As the route `locks/waits` has it. */
const MOST_WAITS = 200;

const lockColumns = (): Column<LockStatistics>[] => [
  column.text('Lock', { width: 100, grow: 1 }, ({ lock }) => (
    <bdi title={`${lock.name}\n${fullLocation(lock)}`}>{lock.name}</bdi>
  )),
  ...processColumns((row: LockStatistics) => row.lock.process),
  column.duration('Waited', (row) => row.wait_ns),
  column.duration('Max wait', (row) => row.max_wait_ns),
  column.duration('Held', (row) => row.hold_ns),
  column.duration('Max hold', (row) => row.max_hold_ns),
  column.count('Holds', (row) => row.holds, {
    width: 76,
    hint: 'Under --locks, only those that waited or kept a thread waiting',
  }),
  column.count('Contended', (row) => row.contended, { width: 80 }),
];

const place = (site: Site) => (
  <bdi title={fullLocation(site)}>{withRemark(site.name, shortLocation(site))}</bdi>
);

function heldAt({ held_at: site, holder, holder_stack: stack, holder_function: name }: LockWait) {
  if (!stack) return site && place(site);
  const show = (event: MouseEvent) => {
    event.stopPropagation();
    showStack({ title: 'Holder lets go', facts: [['Thread', trackName(holder)]], stack });
  };
  return (
    <button class="link" title="Show where it let go" onClick={show}>
      {site ? place(site) : <bdi>{name}</bdi>}
    </button>
  );
}

const WAIT_COLUMNS: Column<LockWait>[] = [
  column.duration('Wait', (wait) => wait.wait_ns),
  column.number('Start', { width: 96 }, ({ begin }) => formatTime(begin, 6)),
  column.text('Thread', { width: 80, grow: 1 }, (wait) => (
    <span title={wait.site?.name ?? wait.function ?? undefined}>{trackName(wait.track)}</span>
  )),
  column.text('Behind', { width: 80, grow: 1 }, ({ holder }) => trackName(holder)),
  column.text('Held at', { width: 90, grow: 2 }, heldAt),
];

function goToWait(wait: LockWait): void {
  goToMoment(wait.begin, wait.track);
  zoomTo(wait);
  const facts: [string, string][] = [
    ['Wait', formatDuration(wait.wait_ns)],
    ['Thread', trackName(wait.track)],
    ['Behind', trackName(wait.holder)],
  ];
  if (wait.stack) showStack({ title: 'Wait for a lock', facts, stack: wait.stack });
}

function Waits({ of }: { of: LockStatistics | undefined }) {
  const asked = useQuery('locks/waits', of ? { ...scope.value, lock: of.lock.id } : null);
  const none = `No waits for this lock${isLimited.value ? ' within these limits' : ''}`;
  return (
    <Answer of={asked} empty={asked.current && <Empty title={none} />}>
      {({ rows }) => (
        <>
          <Table label="Longest waits" rows={rows} columns={WAIT_COLUMNS} onOpen={goToWait} />
          <More shown={MOST_WAITS} of={rows.length < MOST_WAITS ? 0 : (of?.contended ?? 0)}>
            Limit the time or the thread for others.
          </More>
        </>
      )}
    </Answer>
  );
}

export function LocksPanel() {
  const asked = usePages('locks', scope.value);
  const choice = useChoice(asked, (row) => row.lock.id);
  const chosen = choice.row ?? asked.top?.[0];
  return (
    <>
      <Toolbar limits="time and thread">
        <span class="dim">Locks by time waited, and the longest waits for the chosen one</span>
      </Toolbar>
      <Answer
        of={asked}
        empty={
          <Nothing of="locks">
            Record with <code>--locks</code>, or use the wrappers in <code>lapse/locks.h</code>, to
            see who waits for whom.
          </Nothing>
        }
      >
        <div class="columns">
          <div class="column figures">
            <Table
              label="Locks"
              rows={asked.rows}
              columns={lockColumns()}
              isSelected={(row) => row.lock.id === chosen?.lock.id}
              onOpen={choice.choose}
            />
          </div>
          <div class="column">
            <Waits of={chosen} />
          </div>
        </div>
      </Answer>
    </>
  );
}
