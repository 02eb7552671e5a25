/** Ranks and threads compared. In a trace with no ranks, every process stands for one. */
import type { Id, Ns, Site, ZonePlace } from './common';

export type Across = 'ranks' | 'threads';

/** One zone's total time on each rank, or on each thread of the process where it is most uneven. */
export interface Spread {
  site: Site;
  /** It waits for others, so its imbalance is an effect and not a cause. */
  waits: boolean;
  members: number;
  min_ns: Ns;
  mean_ns: Ns;
  max_ns: Ns;
  /** A process, or a thread. */
  slowest: Id;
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
  longest: ZonePlace;
}
