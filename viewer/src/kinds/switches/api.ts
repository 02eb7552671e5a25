import type {
  CoreNumber,
  Cores,
  Id,
  Nothing,
  Ns,
  Page,
  Paging,
  Scope,
  StateTimes,
} from '../../api/common';
import type { ZoneQuery } from '../zones/api';

/** Running, waiting and unknown add up to the zone's time. */
interface ZoneSchedule extends Cores {
  /** These also tell apart the kernel, stalls and suspensions. */
  states: StateTimes;
  running_ns: Ns;
  waiting_ns: Ns;
  unknown_ns: Ns;
  /** The waits whose reason is known. */
  preempted_ns: Ns;
  blocked_ns: Ns;
  waits: number;
  migrations: number;
}

export interface Core {
  /** Above the id of any definition. */
  id: Id;
  number: CoreNumber;
  /** May be empty. */
  host: string;
}

export const RUNNING = 0;
export const PREEMPTED = 1;

/**
 * A scheduling interval of a thread or a core, in order of time. `state` is one of the two above, 2
 * for blocked, or 3 for a wait whose reason is not known. Merged items have the sums, and the rest of
 * the longest. On a thread's row `core` is set. On a core's row `thread` is, or is 0 while other
 * programs kept a thread off it. `instead` is what took the core, if that was recorded.
 */
export type ScheduleItem = [
  begin: Ns,
  end: Ns,
  count: number,
  state: number,
  running_ns: Ns,
  preempted_ns: Ns,
  migrations: number,
  core: CoreNumber,
  thread: Id,
  instead?: string,
];

declare module '../../api/trace' {
  interface TraceSummary {
    has_switches: boolean;
  }
  interface Track {
    /** Out and in. */
    switches: number;
  }
}

declare module '../../api/live' {
  interface LiveStatus {
    switches: boolean;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are threads. */
    'timeline/running': TileRoute<ScheduleItem>;
    /** Ids are cores. */
    'timeline/cores': TileRoute<ScheduleItem>;
    /** Those that a thread ran on, by machine and number. */
    cores: Route<Nothing, { cores: Core[] }>;
    'zone/running': Route<ZoneQuery, ZoneSchedule>;
    /** The busiest first. */
    'threads/states': Route<Scope & Paging, Page<{ track: Id; states: StateTimes }>>;
  }
  interface PostRoutes {
    /** Fails with a sentence where the system forbids recording context switches. */
    'live/switches': Route<{ on: boolean }, Nothing>;
  }
}
