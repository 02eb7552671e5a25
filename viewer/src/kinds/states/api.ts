/** What befell the recording: suspensions, gaps, stalls and crashes. */
import type { Id, Ns, Page, Paging } from '../../api/common';
import type { StackId } from '../../api/stacks';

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

export interface Crash {
  time: Ns;
  /** The thread, or else the process. */
  track: Id;
  signal: number;
  /** One a line, the outermost first. */
  open_zones: string;
  stack: StackId;
}

declare module '../../api/trace' {
  interface Counts {
    lost_zones: number;
    lost_events: number;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    crashes: Route<Paging, Page<Crash>>;
    /** Ids are tracks or processes. */
    'timeline/states': TileRoute<StateItem>;
  }
}
