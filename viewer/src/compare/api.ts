import type { Id, Nothing, Page, Paging, Scope } from '../api/common';
import type { Distribution } from '../kinds/zones/api';

interface CompareQuery extends Scope, Paging {
  /** A trace on the server's machine. The scope limits it too; threads match by name. */
  base: string;
  /** Limits `base` to its own frame of this set and number, in place of `from` and `to`. */
  set?: Id;
  frame?: number;
  search?: string;
}

export type CompareSide = Pick<Distribution, 'count' | 'total_ns' | 'mean_ns' | 'p50_ns'>;

/** As `lapse diff BASE TRACE` has it, and in its order. */
export interface Comparison {
  name: string;
  /** With its place, if several sites have the name. */
  label: string;
  /** In the open trace, or 0. */
  site: Id;
  /** `name` is a run-time name of that site. */
  by_name: boolean;
  base: CompareSide | null;
  current: CompareSide | null;
  /** 0.3 is 30 % slower. These four are null if one side lacks the zone. */
  change: number | null;
  /** Its 90 % interval. */
  change_low: number | null;
  change_high: number | null;
  aspect: 'call' | 'calls' | 'hitches' | 'blocked' | 'total' | null;
  verdict: 'slower' | 'faster' | 'undecided' | 'same' | 'added' | 'removed';
  is_cause: boolean;
  /** For a slowdown that is no cause, the label of what is. */
  follows_from: string | null;
}

declare module '../api/routes' {
  interface GetRoutes {
    /** `matched` counts the zones that both traces have, searched or not. `summary` is the
     * answer in sentences, the verdict first. */
    compare: Route<CompareQuery, Page<Comparison> & { matched: number; summary: string[] }>;
    /** Up to 100 other traces in the open one's folder (live: the working folder), newest first. */
    'compare/candidates': Route<Nothing, { paths: string[] }>;
  }
}
