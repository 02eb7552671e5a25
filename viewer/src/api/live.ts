/** A running program: its state, and what may be changed there. */
import type { Ns, Wide } from './common';

export interface Parameter {
  name: string;
  type: 'integer' | 'bool' | 'trigger';
  value: Wide;
}

export interface LiveStatus {
  state: 'waiting' | 'connected' | 'disconnected';
  /** The command line, or the address. */
  target: string;
  /** Why it still waits or how it ended, such as "exited with status 0"; may be empty. */
  detail: string;
  /** Packed data so far, and over the last second. */
  received_bytes: number;
  bytes_per_second: number;
  /** What the profiler holds in the program, and how much of that waits to be sent. */
  memory_bytes: number;
  backlog_bytes: number;
  /** The recent mean, known also while suspended; null without frames. */
  frame_ns: Ns | null;
  suspended: boolean;
  /** Whether samples, and context switches, are being recorded. */
  sampling: boolean;
  switches: boolean;
  /** A snapshot can be taken. */
  flight_recorder: boolean;
  parameters: Parameter[];
}

/** lapse_status, in lower case and without its prefix. */
export type SiteStatus =
  | 'on'
  | 'off'
  | 'force-on'
  | 'off-with-descendants'
  | 'on-without-children'
  | 'force-on-without-children';

/** A site as the program has it now, whether or not it has recorded anything. */
export interface LiveSite {
  name: string;
  file: string;
  line: number;
  status: SiteStatus;
  /** The one that was set, or -1 if the source decides. */
  threshold_ns: Ns;
  /** What the source gives; 0 for none. */
  source_threshold_ns: Ns;
}

/** Changes the sites with exactly this name. A threshold of -1 goes back to what the source says. */
export interface SiteChange {
  name: string;
  status?: SiteStatus;
  threshold_ns?: Ns;
}

/** A file on the server's machine. One that exists is refused with status 412 unless `overwrite`. */
export interface SaveQuery {
  path: string;
  overwrite: boolean;
}

export interface Saved {
  /** Absolute. */
  path: string;
  bytes: number;
}
