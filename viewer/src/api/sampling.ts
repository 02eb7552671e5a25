/** Call stacks, samples, and when threads ran on which core. */
import type { Id, Ns, Paging, Scope, Sorting } from './common';
import type { SourceText } from './zones';

/** Stacks are numbered apart from the definitions. 0 means none. */
export type StackId = number;

/** The system's number for a core, or -1 if it is not known. */
export type CoreNumber = number;

/** Names a line of a function to the server. Location 0 means none. */
export interface CallPlace {
  location: number;
  level: number;
}

export interface Call extends CallPlace {
  /** The function; without symbols, such as "libz.so.1+0x8f31". */
  name: string;
  /** These two may be empty, and the line 0. */
  module: string;
  file: string;
  line: number;
  inlined: boolean;
}

/** Samples in the scope, and with `inside` only those inside zones of that site, at any depth. */
export interface SampleScope extends Scope {
  inside?: Id;
}

/** A function, with the line of its definition and its hottest place; or a line. */
export interface HotSpot extends Call {
  self_ns: Ns;
  self_samples: number;
  /** With what it called. Recursion counts once. */
  total_ns: Ns;
  total_samples: number;
}

export type SpotKey = 'self_ns' | 'total_ns' | 'name';

export interface SpotsQuery extends SampleScope, Paging, Sorting<SpotKey> {
  of: 'functions' | 'lines';
  /** Part of the function, the file or the module, in any case. */
  search?: string;
}

/** Of all the samples in the scope, searched or not. */
export interface Sampled {
  samples: number;
  sampled_ns: Ns;
  /** Those of them whose stack is cut short. */
  cut_samples: number;
  cut_ns: Ns;
}

export type LineCost = [line: number, self_ns: Ns, total_ns: Ns];

export interface CostedSource extends SourceText {
  /** That of the place. */
  line: number;
  sampled_ns: Ns;
  /** The lines of the text that are in any sample. */
  costs: LineCost[];
}

export interface Cores {
  begin_core: CoreNumber;
  end_core: CoreNumber;
}

/** Running, waiting and unknown add up to the zone's time. */
export interface ZoneSchedule extends Cores {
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

/** In order of time. The time and the stack are those of the first of `count`. */
export type SampleItem = [time: Ns, count: number, stack: StackId];

export const RUNNING = 0;
export const PREEMPTED = 1;
export const BLOCKED = 2;

/**
 * A spell of a thread or a core, in order of time. `state` is one of the three above, or 3 for a
 * wait whose reason is not known. Merged items have the sums, and the rest of the longest. On a
 * thread's row `core` is set. On a core's row `thread` is, or is 0 while other programs kept a thread
 * off it. `instead` is what took the core, if that was recorded.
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
