/** Ranks and threads compared. In a trace with no ranks, every process stands for one. */
import type { Id, Ns, Page, Paging, Scope, Site, TrackSpan } from '../../api/common';

export type Across = 'ranks' | 'threads';

/** One zone's total time on each rank, or on each thread of the process where it is most uneven. */
export interface Spread {
  site: Site;
  /** What makes it uneven. One that waits for others is an effect and not a cause. */
  kind: 'work' | 'blocked' | 'preempted' | 'one thread' | 'wait';
  members: number;
  min_ns: Ns;
  mean_ns: Ns;
  max_ns: Ns;
  /** A process, or a thread. */
  slowest: Id;
  /** Of its time; null without context switches. */
  preempted_ns: Ns | null;
}

export interface RankTime {
  process: Id;
  total_ns: Ns;
}

export interface PeerWait {
  /** The rank that was waited for; null for collective calls. */
  peer: number | null;
  wait_ns: Ns;
  count: number;
  /** How many waited, and which of them most. */
  ranks: number;
  most_by: number;
  longest: TrackSpan;
}

declare module '../../api/trace' {
  interface Process {
    /** Null unless a launcher such as mpirun started it. */
    rank: number | null;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** By kind, and then by falling time between maximum and mean. */
    imbalance: Route<
      Scope & Paging & { across: Across },
      Page<Spread> & { clock_error_ns: Ns | null }
    >;
    /** In order of rank. `name` is that of the row's site. */
    'imbalance/zone': Route<Scope & { site: Id; name?: string }, { rows: RankTime[] }>;
    /** The 1,000 peers that were waited for most, in that order. */
    'imbalance/peers': Route<Scope, { rows: PeerWait[] }>;
  }
}
