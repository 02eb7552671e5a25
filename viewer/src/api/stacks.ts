/** Call stacks, and the source text of their calls. */
import type { Id, Ns, Scope } from './common';

/** Stacks are numbered apart from the definitions. 0 means none. */
export type StackId = number;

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
  /** Inlined functions count by themselves, and not under the real one. */
  inlined?: boolean;
}

export interface SourceText {
  /** Where the text came from: a path on the server's machine, or empty if it is in the trace. */
  path: string;
  /** The file on disk is newer than the recording. */
  changed: boolean;
  /** Up to 200 lines on each side of the definition's line. */
  first_line: number;
  lines: string[];
}

type LineCost = [line: number, self_ns: Ns, total_ns: Ns];

export interface CostedSource extends SourceText {
  /** That of the place. */
  line: number;
  sampled_ns: Ns;
  /** The lines of the text that are in any sample. */
  costs: LineCost[];
}
