import type { Id, Page, Paging, Scope, Site } from '../../api/common';

/** By the names of the counters that the trace has, as in `--counters`. */
export type Counted = Record<string, number>;

export interface CounterRow {
  /** Of zones; null for what is outside them. */
  site: Site | null;
  /** Of functions. */
  function: string;
  module: string;
  self: Counted;
  /** With its children, or what it called. Recursion counts once. */
  total: Counted;
  /** Instructions per cycle, if there are both. */
  self_ipc: number | null;
  total_ipc: number | null;
}

export interface CountersQuery extends Scope, Paging {
  of: 'functions' | 'zones';
  /** Only what fell in this site's zones, at any depth. */
  inside?: Id;
  /** To sort by: by default cycles, or else the first. */
  counter?: string;
  by_total?: boolean;
  ascending?: boolean;
}

export interface CounterSums {
  /** The one that was sorted by. */
  counter: string;
  all: Counted;
  /** Of all, what scaling for multiplexing has added, and what has a stack that is cut short. */
  scaled: Counted;
  cut: Counted;
  /** Dropped besides. */
  lost: Counted;
  ipc: number | null;
}

declare module '../../api/trace' {
  interface Counts {
    counter_samples: number;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    counters: Route<CountersQuery, Page<CounterRow> & CounterSums>;
  }
}
