/** Frames by number: the frame bar, stepping, and why a frame was slow. */
import type { Id, Ns, Page, Paging, Scope, Site, StateTimes, TrackSpan } from '../../api/common';

export interface Frame {
  number: number;
  begin: Ns;
  end: Ns;
  /** It holds the program's start-up, and so is left out of statistics and of "worst". */
  startup: boolean;
  /** Why it is left out of them, if it is. */
  left_out?: 'startup' | 'suspended' | 'gap';
}

const LEFT_OUT = [
  [1, 'startup'],
  [2, 'suspended'],
  [4, 'gap'],
] as const;

/** From the fields of a bar or of a timeline's item. */
export function frameOf(number: number, begin: Ns, end: Ns, flags: number): Frame {
  const reason = LEFT_OUT.find(([flag]) => flags & flag)?.[1];
  return { number, begin, end, startup: reason === 'startup', ...(reason && { left_out: reason }) };
}

/** A bar for each run of `group` numbers from `first` on, `bars` runs in all (at most 8,192). */
export interface FrameBarsQuery {
  set: Id;
  first: number;
  group: number;
  bars: number;
}

/**
 * The worst of a run's `count` frames, and the time from the begin of its first to the end of its
 * last. A run without frames has no bar. A frame that is left out is the worst only if all are.
 */
export type Bar = [
  number: number,
  begin: Ns,
  end: Ns,
  flags: number,
  count: number,
  run_begin: Ns,
  run_end: Ns,
];

export const worstOf = ([number, begin, end, flags]: Bar) => frameOf(number, begin, end, flags);

/**
 * - number: the frame numbered `value`
 * - next, previous: the nearest recorded frame with a number above or below `value`
 * - time: the frame that holds the time `value`, or else the nearest
 */
interface FrameQuery {
  set: Id;
  pick: 'number' | 'next' | 'previous' | 'time';
  value: number;
}

interface FrameStatistics {
  count: number;
  /** Frames that are left out for a suspension or a gap. */
  interrupted: number;
  mean_ns: Ns;
  p50_ns: Ns;
  p90_ns: Ns;
  p99_ns: Ns;
  max_ns: Ns;
  over_budget: number;
  /** The longest `limit`, the worst first. */
  worst: Frame[];
}

/** One site's self time in the frame, against a typical frame. */
export interface FrameCause {
  /** For `outside_zones` it has the id 0. */
  site: Site;
  /**
   * - slower: its calls took longer
   * - more_calls: most of the excess is from being called more often
   * - one_call: of several calls, one accounts for most of it
   * - unusual: a typical frame does not have it
   * - outside_zones: time in no zone at all
   * - discarded_children: time in the site's discarded children
   * - children: the narrowest zone around a delay that is spread over many; by total time
   */
  kind:
    | 'slower'
    | 'more_calls'
    | 'one_call'
    | 'unusual'
    | 'outside_zones'
    | 'discarded_children'
    | 'children';
  /** These come first and add up to the delay. The others tell what it may have waited for. */
  on_frame_thread: boolean;
  self_ns: Ns;
  typical_self_ns: Ns;
  excess_ns: Ns;
  count: number;
  typical_count: number;
  /** How many its times are summed over. */
  threads: number;
  /** Its longest zone in the frame. */
  longest: TrackSpan | null;
}

export interface FrameExplanation {
  frame: Frame;
  typical_ns: Ns;
  /** If a cut file lacks the zones of the frame's thread from some time before its end. */
  known_until?: Ns;
  /** At most 50, those that explain the most first. None for a suspension or a gap. */
  causes: FrameCause[];
}

/** Of a frame set, in order of time. `number` is that of the first of `count` frames. */
type FrameItem = [begin: Ns, end: Ns, count: number, number: number, flags: number];

export interface FrameSet {
  id: Id;
  /** Empty for the main set. */
  name: string;
  process: Id;
  count: number;
  /** Numbers of the first and the last recorded frame. Some between may be missing. */
  first: number;
  last: number;
}

/** A zone on the critical paths of frames. The site's id is 0 for the time outside any. */
export interface PathShare {
  site: Site;
  /** Its self time there, which the states add up to, and that with its children. */
  path_ns: Ns;
  states: StateTimes;
  path_total_ns: Ns;
  /** On and off the paths; null if no call lies wholly between the first path and the last. */
  self_ns: Ns | null;
  total_ns: Ns | null;
}

interface PathSummary extends Page<PathShare> {
  count: number;
  total_ns: Ns;
  states: StateTimes;
  /** In which at most one thread worked. */
  serial_ns: Ns;
  inferred_ns: Ns;
}

declare module '../../api/trace' {
  interface Counts {
    frames: number;
  }
  interface Contents {
    /** Only those with frames. */
    frame_sets?: FrameSet[];
  }
}

declare module '../../api/live' {
  interface LiveStatus {
    /** The recent mean, known also while suspended; null without frames. */
    frame_ns: Ns | null;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** The most on the path first. */
    'frames/path': Route<Scope & Paging & { set: Id }, PathSummary>;
    /** Ids are frame sets. */
    'timeline/frames': TileRoute<FrameItem>;
    frame: Route<FrameQuery, { frame: Frame | null }>;
    'frames/bars': Route<FrameBarsQuery, { bars: Bar[] }>;
    'frames/statistics': Route<
      { set: Id; from?: Ns; to?: Ns; budget_ns: Ns; limit: number },
      FrameStatistics
    >;
    'frames/explain': Route<{ set: Id; number: number }, FrameExplanation>;
  }
}
