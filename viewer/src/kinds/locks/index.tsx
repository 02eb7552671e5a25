/** Locks: who held them, and who waited. Below a track's zones, each kind that it uses has a line. */
import { batch, signal } from '@preact/signals';
import type { Id, Ns } from '../../api/common';
import { formatDuration, formatTime, fullLocation, plural, shortLocation } from '../../base/format';
import { clamp } from '../../base/numbers';
import { type Hit, type Kind, panel, type Strip, type TrackRow } from '../../plugin/kind';
import { limitToTrack } from '../../state/selection';
import { onByDefault, setting } from '../../state/settings';
import { generation, trackName } from '../../state/trace';
import { byId, TileCache } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import { bind, Check } from '../../widgets/controls';
import { Facts } from '../../widgets/Facts';
import type { Point } from '../../widgets/gestures';
import type { Pen } from '../../widgets/pen';
import { useDebounced, useQuery } from '../../widgets/queries';
import {
  LOCK_HOLDING,
  LOCK_WAITING,
  type LockItem,
  type LockKind,
  MOST_TRACKS_OF_A_MOMENT,
} from './api';
import { LocksPanel } from './LocksPanel';
import './style.css';

const LOCK_HEIGHT = 15;
const MOST_LINES = 16;

const LOCK_STATES = ['Holding', 'Holding, blocks others', 'Waiting'];

const showLocks = setting('showLocks', onByDefault);

/** The kinds of lock that each track has been seen to use. Each gets a line, and keeps it. */
const seen = signal(new Map<Id, LockKind[]>());
generation.subscribe(() => (seen.value = new Map()));

function noteSeen(track: Id, used: LockKind[]): void {
  const known = seen.peek().get(track) ?? [];
  const added = used.filter((kind) => !known.some(({ id }) => id === kind.id));
  added.sort((a, b) => a.id - b.id);
  if (added.length > 0) seen.value = new Map(seen.peek()).set(track, [...known, ...added]);
}

const seenOn = (track: Id) => (showLocks.value && seen.value.get(track)) || [];
const linesOf = (track: Id) => seenOn(track).slice(0, MOST_LINES);

const lockTiles = new TileCache(async (job, query) => {
  const reply = await job.get('timeline/locks', query);
  return byId(reply, (items, track) => {
    const byKind = new Map(reply.locks.map(({ id }): [Id, LockItem[]] => [id, []]));
    for (const item of items) byKind.get(item[3])?.push(item);
    const used = reply.locks.filter(({ id }) => byKind.get(id)?.length);
    noteSeen(track, used);
    return byKind;
  });
});

/** Shape as well as colour tells the states apart: thin, thick, and striped. */
function paint(pen: Pen, scene: Scene, row: TrackRow, stripTop: number): void {
  if (!showLocks.value) return;
  scene.drawRow(pen, lockTiles, row.id, (byKind, from, to) => {
    linesOf(row.id).forEach((lock, index) => {
      const top = stripTop + index * LOCK_HEIGHT + 1;
      const bottom = top + LOCK_HEIGHT - 2;
      for (const [begin, end, count, , state] of byKind.get(lock.id) ?? []) {
        if (end < from || begin > to) continue;
        const [left, right] = [scene.x(begin), scene.x(end)];
        const inset = state === LOCK_HOLDING ? 4 : 0;
        pen.box(pen.palette.named(`lock-${state}`), left, top + inset, right, bottom - inset);
        const [x, limit] = [Math.max(left, 0) + 4, Math.min(right, pen.width)];
        const text = `${LOCK_STATES[state] ?? ''}  ${formatDuration(end - begin)}`;
        const labelled = !inset && count === 1 && limit - x > 60;
        const used = labelled
          ? pen.label('#10141a', text, x, (top + bottom) / 2, limit - x - 3)
          : -8;
        if (state === LOCK_WAITING && right - left > 8)
          pen.hatch(pen.palette.canvas, x + used + 4, top, right, bottom);
      }
    });
  });
}

function LockCard({
  track,
  lock,
  item,
  at,
}: {
  track: Id;
  lock: LockKind;
  item: LockItem;
  at: Ns;
}) {
  const asked = useQuery(
    'locks/moment',
    useDebounced([track, lock.id, at]) && item[2] === 1 ? { track, lock: lock.id, at } : null,
  );
  const moment = asked.current ? asked.data?.moment : null;
  const others = (ids: Id[] = []) =>
    ids
      .filter((id) => id !== track)
      .map(trackName)
      .join(', ') + (ids.length < MOST_TRACKS_OF_A_MOMENT ? '' : ', and perhaps more');
  const isFree = moment?.waiting && moment.holders.length === 0;
  const heldAt = !isFree && moment?.held_at;
  return (
    <>
      <h3>{lock.name}</h3>
      <Facts
        of={[
          [item[2] > 1 ? 'At worst' : 'State', LOCK_STATES[item[4]]],
          ['Merged', item[2] > 1 && plural(item[2], 'span')],
          ['Mode', moment?.shared && 'Shared'],
          ['Time', formatDuration(item[1] - item[0])],
          ['At', moment && formatTime(at)],
          [
            moment?.waiting ? 'Held by' : 'Shared with',
            isFree ? 'no thread at this moment' : others(moment?.holders),
          ],
          [moment?.waiting ? 'Also waiting' : 'Blocks', others(moment?.waiters)],
          ['Held at', heldAt && `${heldAt.name}, ${shortLocation(heldAt)}`],
          ['Declared at', fullLocation(lock)],
        ]}
      />
    </>
  );
}

function hit(scene: Scene, { id }: TrackRow, { x, y }: Point): Hit | undefined {
  const [lock, time] = [linesOf(id)[Math.floor(y / LOCK_HEIGHT)], scene.time(x)];
  const items = lock && scene.dataAt(lockTiles, id, time)?.get(lock.id);
  const item = scene.nearest(items, x, ([begin, end]) => [begin, end]);
  if (!lock || !item) return undefined;
  const [begin, end] = item;
  // At its end the next wait or hold may have begun.
  const at = clamp(time, begin, Math.max(end - 1, begin));
  return { begin, end, card: <LockCard track={id} lock={lock} item={item} at={at} /> };
}

function showLocksOf(track: Id): void {
  batch(() => {
    limitToTrack.value = track;
    panel.value = 'locks';
  });
}

function Labels({ row, top }: { row: TrackRow; top: number }) {
  const more = seenOn(row.id).length - MOST_LINES;
  const line = (index: number) => ({ top: `${top + index * LOCK_HEIGHT}px` });
  return (
    <>
      {linesOf(row.id).map((lock, index) => (
        <div class="lock-name" title={`${lock.name}\n${fullLocation(lock)}`} style={line(index)}>
          {lock.name}
        </div>
      ))}
      {more > 0 && (
        <button class="deeper" style={line(MOST_LINES)} onClick={() => showLocksOf(row.id)}>
          {plural(more, 'more lock')}
        </button>
      )}
    </>
  );
}

const strip: Strip = {
  place: 'below',
  has: (track) => track.lock_events > 0,
  height: ({ id }) => Math.min(seenOn(id).length, MOST_LINES + 1) * LOCK_HEIGHT,
  paint,
  hit,
  Labels,
};

export const locks: Kind = {
  panels: [{ order: 80, name: 'locks', title: 'Locks', View: LocksPanel }],
  slots: {
    timelineSettings: () => <Check label="Show lock rows" {...bind(showLocks)} />,
    help: () => (
      <>
        <h3>Lock rows</h3>
        {LOCK_STATES.map((state, index) => (
          <p>
            <span class={`key-lock-${index}`} />
            {state}
          </p>
        ))}
      </>
    ),
  },
  strips: [strip],
};
