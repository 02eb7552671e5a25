import type { Id, Ns, Page, Paging, Scope, Site, Wide } from '../../api/common';
import type { StackId } from '../../api/stacks';
import type { TileQuery, Tiles } from '../../api/tiles';

export const LOCK_HOLDING = 0;
export const LOCK_WAITING = 2;

/**
 * What a track does with locks of one kind, in order of begin for each `lock`. `state` is one of the
 * two above, or 1 for holding while others wait. Merged items show the highest state.
 */
export type LockItem = [begin: Ns, end: Ns, count: number, lock: Id, state: number];

export interface LockKind {
  id: Id;
  process: Id;
  name: string;
  /** Where it is declared. */
  file: string;
  line: number;
}

interface LockTiles extends Tiles<LockItem> {
  /** Each kind that the items name, once. */
  locks: LockKind[];
}

export const MOST_TRACKS_OF_A_MOMENT = 16;

interface LockMoment {
  lock: LockKind;
  /** Which lock of that kind. */
  instance: Wide;
  shared: boolean;
  /** Of the hold or the wait that the track is in. */
  begin: Ns;
  end: Ns;
  waiting: boolean;
  /** The holder's mark, or else the zone in which it took the lock. */
  held_at: Site | null;
  /** The first so many of each, the asking track too. */
  holders: Id[];
  waiters: Id[];
}

/** All locks of one kind. */
export interface LockStatistics {
  lock: LockKind;
  holds: number;
  /** Holds that had to wait for another thread. */
  contended: number;
  wait_ns: Ns;
  max_wait_ns: Ns;
  hold_ns: Ns;
  max_hold_ns: Ns;
}

export interface LockWait {
  track: Id;
  begin: Ns;
  end: Ns;
  /** The part of it within the scope. */
  wait_ns: Ns;
  /** The waiter's zone. */
  site: Site | null;
  /** Whom it waited behind, or 0, and the mark or zone where that one held the lock. */
  holder: Id;
  held_at: Site | null;
  /** Under `--locks`: where it waited and where the holder let go, or 0; and a function of each. */
  stack: StackId;
  holder_stack: StackId;
  function: string | null;
  holder_function: string | null;
}

declare module '../../api/trace' {
  interface Track {
    /** Waits and obtains. */
    lock_events: number;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are tracks. */
    'timeline/locks': Route<TileQuery, LockTiles>;
    /** By falling wait. */
    locks: Route<Scope & Paging, Page<LockStatistics>>;
    /** The longest 200 waits for locks of one kind, in that order. */
    'locks/waits': Route<Scope & { lock: Id }, { rows: LockWait[] }>;
    'locks/moment': Route<{ track: Id; lock: Id; at: Ns }, { moment: LockMoment | null }>;
  }
}
