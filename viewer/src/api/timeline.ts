/**
 * Pictures of a stretch of time. Every `timeline/…` route takes a `PictureQuery` and gives, for each
 * id, the items that touch [from, to], unclipped. Neighbours shorter than `resolution` merge into one
 * item with a count, so a row has at most about 2 * (to - from) / resolution. Items are arrays, to
 * keep replies small.
 */
import type { Color, Id, Ns, Severity, Site, Wide } from './common';
import type { StackId } from './sampling';

export interface PictureQuery {
  /** At most 64. */
  ids: Id[];
  from: Ns;
  to: Ns;
  /** At least 1, and at least (to - from) / 16384. */
  resolution: Ns;
}

export interface Picture<Item> {
  /** One for each id. */
  rows: { id: Id; items: Item[] }[];
}

export const ZONE_UNFINISHED = 1;
export const ZONE_REPAIRED = 2;

/** An lp_span, in order of depth and then time. The last two come only if either is set. */
export type ZoneItem = [
  depth: number,
  begin: Ns,
  end: Ns,
  count: number,
  site: Id,
  flags: number,
  color?: Color,
  name?: string,
];

export interface ZonePicture extends Picture<ZoneItem> {
  /** Each site that the items name, once. */
  sites: Site[];
}

export const FRAME_IS_STARTUP = 1;

/** Of a frame set, in order of time. `number` is that of the first of `count` frames. */
export type FrameItem = [begin: Ns, end: Ns, count: number, number: number, flags: number];

/**
 * A track's messages and instants, in order of time. Merged ones show the most severe. An instant has
 * severity -1, and its name as text. The text is cut to 200 bytes.
 */
export type MarkItem = [
  time: Ns,
  count: number,
  severity: Severity,
  color: Color,
  text: string,
  stack?: StackId,
];

/**
 * Of a track, or of a process for all its tracks, in order of begin. Merged ones are of one kind.
 * - suspended: until the resume, or the end of the trace
 * - gap: data was lost; `amount` is the zones and events lost
 * - stall: the thread waited for room in the pool
 * - missing: from where a cut file's data for the row ends; also of a plot or a pool
 * - attach, exit, crash: moments. For a crash, `amount` is the signal and `text` the open zones.
 */
export type StateItem = [
  begin: Ns,
  end: Ns,
  kind: 'suspended' | 'gap' | 'stall' | 'missing' | 'attach' | 'exit' | 'crash',
  amount: number,
  text: string,
  stack?: StackId,
];

export const LOCK_HOLDING = 0;
export const LOCK_BLOCKING = 1;
export const LOCK_WAITING = 2;

/**
 * What a track does with locks of one kind, in order of begin for each `lock`. `state` is one of the
 * three above: blocking is holding while others wait. Merged items show the highest state.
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

export interface LockPicture extends Picture<LockItem> {
  /** Each kind that the items name, once. */
  locks: LockKind[];
}

export const MOST_TRACKS_OF_A_MOMENT = 16;

export interface LockMoment {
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

/**
 * Points of a series, in order of time, with the nearest one before `from` and after `to`. `time` is
 * that of the first of `count` merged points, and `last` the value after them. For an array, min and
 * max span its elements. Where there is no finite number, all three are null. `text` shows the last
 * value if a number cannot (strings, arrays, booleans, NaN, integers past 2^53), cut to 200 bytes.
 */
export type PointItem = [
  time: Ns,
  count: number,
  min: number | null,
  max: number | null,
  last: number | null,
  text?: string,
];

/**
 * One leg of a flow, listed under the track that it leaves; also if only its middle is in range. Of
 * the legs that leave a track within one `resolution`, the first is enough.
 */
export type FlowItem = [begin: Ns, end: Ns, to_track: Id, flow: Wide];
