/** A running program: its state, and what may be changed there. */
import type { Ns, Wide } from './common';

export interface Parameter {
  name: string;
  type: 'integer' | 'bool' | 'trigger';
  value: Wide;
}

/** What the user last saved of a run. */
interface SavedCopy {
  path: string;
  /** As in the summary, at that time. */
  end: Ns;
  zones: number;
  /** The run had ended, so this has all of it. */
  whole: boolean;
}

export interface EarlierRun {
  run: number;
  /** A file with all of it, to be the `base` for `compare`. */
  path: string;
  /** How it ended. */
  detail: string;
  /** False if that file is among the unsaved recordings. */
  saved: boolean;
}

export interface LiveStatus {
  state: 'waiting' | 'connected' | 'disconnected';
  /** The command line, or the address. */
  target: string;
  /** Why it still waits or how it ended, such as "exited with status 0"; may be empty. */
  detail: string;
  /** For how long a connected program has been stopped or silent; 0 until that is a second. */
  stopped_ns: Ns;
  /** The program has gone, and will be attached to when it listens again. */
  awaits_restart: boolean;
  /** Counts from 1. */
  run: number;
  /** What this run is recorded to; empty until there is a trace. */
  file: string;
  /** By `-o`. Otherwise it is among the unsaved recordings, of which old ones are removed. */
  file_is_named: boolean;
  saved: SavedCopy | null;
  /** The last run before this one that recorded anything. */
  earlier: EarlierRun | null;
  /** Packed data so far, and over the last second. */
  received_bytes: number;
  bytes_per_second: number;
  /** What the profiler holds in the program, and how much of that waits to be sent. */
  memory_bytes: number;
  backlog_bytes: number;
  suspended: boolean;
  /** False also once the file is full or cannot be written, and between two processes. */
  recording: boolean;
  /** A snapshot can be taken. */
  flight_recorder: boolean;
  parameters: Parameter[];
}

/** A file on the server's machine. One that exists is refused with status 412 unless `overwrite`. */
export interface SaveQuery {
  path: string;
  overwrite: boolean;
  /** By default the latest. An earlier one can be saved, but has no snapshot. */
  run?: number;
}

export interface Saved {
  /** Absolute. */
  path: string;
  bytes: number;
}
