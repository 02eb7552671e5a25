/** How a thread's time divides into states. */
import type { StateTimes, ThreadState } from '../api/common';
import { durationShare } from './cells';
import type { Fact } from './Facts';

/** In the order in which they are shown. */
export const STATE_NAMES: Record<ThreadState, string> = {
  running: 'Running',
  kernel: 'In the kernel',
  preempted: 'Preempted',
  blocked: 'Blocked',
  waiting: 'Waiting',
  profiler: 'Waiting for the profiler',
  suspended: 'Suspended',
  unknown: 'Not recorded',
};

export const STATES = Object.keys(STATE_NAMES) as ThreadState[];

export const totalOf = (times: StateTimes) => STATES.reduce((sum, state) => sum + times[state], 0);

export const stateFacts = (times: StateTimes): Fact[] =>
  STATES.map((state) => [
    STATE_NAMES[state],
    times[state] > 0 && durationShare(times[state], totalOf(times)),
  ]);
