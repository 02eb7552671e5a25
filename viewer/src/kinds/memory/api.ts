import type { Id, Ns, Page, Paging, Scope, Site } from '../../api/common';
import type { StackId } from '../../api/stacks';

export interface Allocations {
  allocations: number;
  allocated_bytes: number;
  /** Allocated within the scope and not freed by its end. */
  live_count: number;
  live_bytes: number;
  /** Not seen freed, but that may have happened while suspended or in a gap. Not among the live. */
  unknown_bytes: number;
}

export interface PoolStatistics extends Allocations {
  /** The pool's series. */
  pool: Id;
  frees: number;
  peak_bytes: number;
  peak_time: Ns;
}

/** What was allocated in the zones of one site, or outside any zone. */
export interface SiteMemory extends Allocations {
  site: Site | null;
  /** With `by_stack`, which splits a site's row: the stack, and its first four functions. */
  stack: StackId;
  functions: string[];
}

declare module '../../api/routes' {
  interface GetRoutes {
    memory: Route<Scope, { rows: PoolStatistics[] }>;
    /** By falling live bytes, then allocated bytes. */
    'memory/sites': Route<Scope & Paging & { pool: Id; by_stack?: boolean }, Page<SiteMemory>>;
  }
}
