/** The trace as a whole. Both replies come from the index, since a live view keeps asking. */
import type { Id, Ns } from './common';
import type { LiveStatus } from './live';

export interface Warning {
  kind: string;
  count: number;
  text: string;
}

/** The kinds add what they count to this, to `Track` and to `Contents`. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Counts {}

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
  /** The first 200 of those that the recording noted; the route `warnings` has all. */
  warnings: Warning[];
  /** Null for a file. */
  live: LiveStatus | null;
}

export interface Process {
  id: Id;
  name: string;
  pid: number;
  executable: string;
  properties: { name: string; value: string }[];
}

export interface Track {
  id: Id;
  kind: 'thread' | 'fiber' | 'queue' | 'lane';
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
}

export interface SqlResult {
  columns: string[];
  /** Integers past 2^53 come as text. */
  rows: (string | number | null)[][];
  /** There were more than `limit` rows. */
  truncated: boolean;
}
