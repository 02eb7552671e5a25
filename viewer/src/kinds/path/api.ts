import type { Id, Ns, StateTimes, TrackSpan } from '../../api/common';

/** A stay in one zone of one thread. Each begins where the one before ends. */
export interface PathStep {
  begin: Ns;
  end: Ns;
  track: Id;
  states: StateTimes;
  /** Only timing suggests that the path goes here. */
  inferred: boolean;
  /** Of the innermost zone, but for very short ones; or empty and null. */
  name: string;
  zone: TrackSpan | null;
}

export interface Explanation {
  cause: 'code' | 'preempted' | 'blocked' | 'gpu' | 'profiler' | 'suspended' | 'unknown';
  sentence: string;
  /** Of the track that was asked about. They add up to the range. */
  states: StateTimes;
  /** The index of the step that the sentence is about; -1 if there are none. */
  blamed: number;
  steps: PathStep[];
}

declare module '../frames/api' {
  interface FrameExplanation {
    explanation: Explanation;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** The critical path of a range of a track. */
    path: Route<{ track: Id; from: Ns; to: Ns }, { explanation: Explanation }>;
  }
}
