import type { Nothing, Ns, Page, Paging, Sorting } from '../../api/common';
import type { Call, SampleScope, StackId } from '../../api/stacks';
import type { Tree, TreeQuery } from '../zones/api';

/** A function, with the line of its definition and its hottest place; or another group. */
export interface HotSpot extends Call {
  self_ns: Ns;
  self_samples: number;
  /** With what it called. Recursion counts once. */
  total_ns: Ns;
  total_samples: number;
}

export type SpotKey = 'self_ns' | 'total_ns' | 'name';

export interface SpotsQuery extends SampleScope, Paging, Sorting<SpotKey> {
  of: 'functions' | 'lines' | 'files' | 'modules' | 'threads';
  /** Part of the function, the file or the module, in any case. */
  search?: string;
}

/** Of all the samples in the scope, searched or not. */
interface Sampled {
  samples: number;
  sampled_ns: Ns;
  /** Those of them whose stack is cut short. */
  cut_samples: number;
  cut_ns: Ns;
}

export interface Instruction {
  address: number;
  instruction: string;
  /** These three are of the real function. They may be empty, and the line 0. */
  file: string;
  line: number;
  source: string;
  /** The one before is of another line. */
  starts_line: boolean;
  inlined_function: string;
  self_ns: Ns;
  total_ns: Ns;
}

/** In order of time. The time and the stack are those of the first of `count`. */
export type SampleItem = [time: Ns, count: number, stack: StackId];

declare module '../../api/trace' {
  interface Counts {
    samples: number;
  }
  interface Track {
    samples: number;
  }
}

declare module '../../api/live' {
  interface LiveStatus {
    sampling: boolean;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are threads. */
    'timeline/samples': TileRoute<SampleItem>;
    'samples/spots': Route<SpotsQuery, Page<HotSpot> & Sampled>;
    /** Of the real function at the location. `hottest` is the index of a row. */
    'samples/instructions': Route<
      SampleScope & Paging & { location: number },
      Page<Instruction> & { sampled_ns: Ns; hottest: number }
    >;
    /** Its sites are functions, and its counts are of samples. */
    'samples/tree': Route<TreeQuery & SampleScope, Tree>;
  }
  interface PostRoutes {
    'live/sampling': Route<{ on: boolean }, Nothing>;
  }
}
