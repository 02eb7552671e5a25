/** The panels about events: messages, locks, memory; and SQL. */
import type { Color, Id, Ns, Paging, Scope, Severity, Site } from './common';
import type { StackId } from './sampling';
import type { LockKind } from './timeline';

/** In order of time. */
export interface MessagesQuery extends Scope, Paging {
  /** Part of the text, in any case. */
  search?: string;
  min_severity?: Severity;
}

export interface Message {
  time: Ns;
  track: Id;
  severity: Severity;
  color: Color;
  stack: StackId;
  /** Cut to 4,096 bytes. */
  text: string;
}

export interface Crash {
  time: Ns;
  /** The thread, or else the process. */
  track: Id;
  signal: number;
  /** One a line, the outermost first. */
  open_zones: string;
  stack: StackId;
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
}

export interface PoolStatistics {
  /** The pool's series. */
  pool: Id;
  allocations: number;
  frees: number;
  allocated_bytes: number;
  peak_bytes: number;
  peak_time: Ns;
  /** Allocated within the scope and not freed by its end. */
  live_count: number;
  live_bytes: number;
  /** Not seen freed, but that may have happened while suspended or in a gap. Not among the live. */
  unknown_bytes: number;
}

/** What was allocated in the zones of one site, or outside any zone. */
export interface SiteMemory {
  site: Site | null;
  /** With `by_stack`, which splits a site's row: the stack, and its first four functions. */
  stack: StackId;
  functions: string[];
  allocations: number;
  allocated_bytes: number;
  live_count: number;
  live_bytes: number;
  unknown_bytes: number;
}

export interface SqlResult {
  columns: string[];
  /** Integers past 2^53 come as text. */
  rows: (string | number | null)[][];
  /** There were more than `limit` rows. */
  truncated: boolean;
}
