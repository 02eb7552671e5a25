/**
 * The HTTP API between `lapse view` and the viewer: conventions, and the types that routes share.
 * routes.ts lists the general routes, and each kind of event adds its own in kinds/<kind>/api.ts.
 *
 * - The page is `/?token=T`. It loads `viewer.js`, `viewer.css` and `icon.svg`, which hold no data
 *   and need no token. Every request under `api/` carries `Authorization: Bearer T`.
 * - Parameters travel in the query string, also for POST: integers in decimal, booleans as 0 or 1,
 *   lists joined by commas. A body, where a route has one, is plain text.
 * - Replies are JSON in UTF-8; bytes of the program's text that are not UTF-8 become `\xNN` as four
 *   characters. Numbers that are not finite are null. A failure has a status of 400 or more and a
 *   `Failure` as its body.
 * - Any request may carry `job=N`, a number that the viewer picks. While it runs, `progress` reports
 *   on it and `cancel` ends it with status 409. Slow requests do not hold up others.
 * - The size of a reply follows from pixels or from a page's `limit`, never from the trace's size.
 */

/** Whole nanoseconds: since the start of the trace (may be negative), or a duration. */
export type Ns = number;
/** A definition's id, as in lapse/model.h. 0 means none. */
export type Id = number;
/** 0xRRGGBB, or 0 for none. */
export type Color = number;
/** A 64-bit value that a double may not hold, as text: decimal, or "0x…" for addresses. */
export type Wide = string;

export interface Failure {
  /** One sentence for a person, which names the cause. */
  error: string;
}

export type Nothing = Record<string, never>;

export interface Site {
  id: Id;
  name: string;
  function: string;
  file: string;
  line: number;
  color: Color;
  /** It stands only for those of the site's zones that are shown under `name`. */
  by_name?: true;
  /** Another site has the same name. */
  shares_name?: true;
  /** Its zones ran on a GPU. */
  gpu?: true;
}

/** What a panel looks at. What is left out does not limit. Zones count if they lie wholly within. */
export interface Scope {
  from?: Ns;
  to?: Ns;
  track?: Id;
}

/** Rows `offset` up to `offset + limit`. The viewer asks for at most 1,000, page after page. */
export interface Paging {
  offset: number;
  limit: number;
}

export interface Page<Row> {
  /** Rows on all pages together. */
  total: number;
  rows: Row[];
}

export interface Sorting<Key extends string> {
  sort: Key;
  descending: boolean;
}

/** A stretch of time at one depth of a track. It finds a zone again. */
export interface TrackSpan {
  track: Id;
  depth: number;
  begin: Ns;
  end: Ns;
}

export type ValueFormat = 'number' | 'bytes' | 'percent' | 'watts' | 'nanoseconds';

/** The system's number for a core, or -1 if it is not known. */
export type CoreNumber = number;

export interface Cores {
  begin_core: CoreNumber;
  end_core: CoreNumber;
}

export type ThreadState =
  'running' | 'preempted' | 'blocked' | 'waiting' | 'kernel' | 'profiler' | 'suspended' | 'unknown';

/** They add up to the wall time. */
export type StateTimes = Record<ThreadState, Ns>;
