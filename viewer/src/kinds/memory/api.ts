import type { Id, Ns, Page, Paging, Scope, Site } from '../../api/common';
import type { StackId } from '../../api/stacks';
import type { Tree, TreeQuery } from '../zones/api';

export interface Allocations {
  allocations: number;
  allocated_bytes: number;
  /** Allocated within the scope and not freed by its end. */
  live_count: number;
  live_bytes: number;
  /** Not seen freed, but that may have happened while suspended or in a gap. Not among the live. */
  unknown_bytes: number;
  /** A pool's peak, or a row's part of that. */
  peak_bytes: number;
  /** Their free was their thread's next call in the pool. */
  short_lived: number;
}

export interface PoolStatistics extends Allocations {
  /** The pool's series. */
  pool: Id;
  frees: number;
  peak_time: Ns;
  /** With one sample for each so many bytes, all figures are estimates. Otherwise 0. */
  sample_bytes: number;
  /** Whether `--heap` recorded it, so that all of it has stacks. */
  automatic: boolean;
}

/** What was allocated in the zones of one site, in one function or in one frame. */
export interface SiteMemory extends Allocations {
  site: Site | null;
  /** With `by_stack`, the stack and four of its functions; by function, that and a stack with it. */
  stack: StackId;
  functions: string[];
  /** Null for what was allocated outside any. */
  frame: number | null;
}

export type MemorySort = 'peak' | 'leaked' | 'calls' | 'short-lived' | 'allocated';

export interface MemoryScope extends Scope {
  pool: Id;
  sort?: MemorySort;
}

export interface MemoryRows {
  by?: 'zone' | 'function' | 'frame';
  /** Splits each zone's row further. */
  by_stack?: boolean;
  /** For `by=frame`. */
  set?: Id;
}

declare module '../../api/routes' {
  interface GetRoutes {
    memory: Route<Scope, { rows: PoolStatistics[] }>;
    /** The most first; of leaked bytes, unless `sort` is given. */
    'memory/sites': Route<MemoryScope & MemoryRows & Paging, Page<SiteMemory>>;
    /** Its sites are functions, its times are what `sort` names, and its counts are of calls. */
    'memory/tree': Route<TreeQuery & MemoryScope, Tree>;
  }
}
