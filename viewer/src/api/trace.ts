/** The trace as a whole. Both replies come from the index, since a live view keeps asking. */
import type { Color, Id, Ns } from './common';
import type { LiveStatus } from './live';

export interface Warning {
  kind: string;
  count: number;
  text: string;
}

export interface Counts {
  zones: number;
  unfinished_zones: number;
  lost_zones: number;
  lost_events: number;
  frames: number;
  messages: number;
  samples: number;
}

/** While a live view waits for its program, this is the summary of an empty trace. */
export interface TraceSummary extends Counts {
  /** Changes whenever data was added. Asking for the summary takes in what has arrived. */
  revision: number;
  /** Changes when another trace takes this one's place, as on attaching anew: ids then differ. */
  generation: number;
  /** As the user gave it; for a live trace, empty unless a file that the user named has all of it. */
  path: string;
  /** The trace that `--compare` named, as the `base` for `compare`; may be empty. */
  compare_with: string;
  /** The first process's name; may be empty. */
  program: string;
  start_unix_ms: number | null;
  end: Ns;
  threads: number;
  processes: number;
  /** These two may have a fraction; null if the trace does not say. */
  timer_resolution_ns: number | null;
  zone_cost_ns: number | null;
  file_bytes: number;
  format_version: number;
  complete: boolean;
  /** Context switches were recorded. */
  has_switches: boolean;
  /** The first 200 of those that the recording noted; the route `warnings` has all. */
  warnings: Warning[];
  /** Null for a file. */
  live: LiveStatus | null;
}

export interface Process {
  id: Id;
  name: string;
  pid: number;
  /** Null unless a launcher such as mpirun started it. */
  rank: number | null;
  executable: string;
  properties: { name: string; value: string }[];
}

export interface Track {
  id: Id;
  kind: 'thread' | 'fiber' | 'lane';
  /** May be empty. */
  name: string;
  process: Id;
  /** The definition's parent: the process, or for a lane perhaps a thread or fiber. */
  parent: Id;
  /** The OS thread id, or a lane's place among its parent's. */
  number: number;
  group: number;
  main: boolean;
  /** Deepest depth plus one; 0 without zones. */
  rows: number;
  zones: number;
  /** Messages and instants. */
  marks: number;
  /** Waits and obtains. */
  lock_events: number;
  samples: number;
  /** Context switches, out and in. */
  switches: number;
}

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

export type ValueFormat = 'number' | 'bytes' | 'percent' | 'watts' | 'nanoseconds';

/** A plot, a series of typed values, or a memory pool's bytes in use (as bytes, step and fill). */
export interface Series {
  id: Id;
  kind: 'plot' | 'memory';
  /** Empty for the default pool. */
  name: string;
  process: Id;
  color: Color;
  format: ValueFormat;
  step: boolean;
  fill: boolean;
}

/** Everything that can have a row on the timeline, in order of id. */
export interface Contents {
  /** For the next request, whose reply may then be partial. */
  since?: string;
  /** `tracks` leaves out those that are as they were. */
  partial?: boolean;
  processes: Process[];
  /** In order of id. */
  tracks: Track[];
  /** Only those with frames. */
  frame_sets: FrameSet[];
  series: Series[];
  flow_events: number;
}
