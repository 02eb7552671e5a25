import type { Id, Ns, Page, Paging, Scope, Site } from '../../api/common';
import type { StackId } from '../../api/stacks';
import type { Tree, TreeQuery } from '../zones/api';

export const REASONS = {
  mutex: 'Mutex',
  condition: 'Condition variable',
  join: 'Join',
  futex: 'Futex',
  sleep: 'Sleep',
  pipe: 'Pipe',
  socket: 'Socket',
  file: 'File',
  poll: 'Poll',
  child: 'Child process',
  page_fault: 'Page fault',
  stopped: 'Stopped',
  other: 'Other system call',
  unknown: 'Unknown',
  short: 'Under 1 ms',
};
export type Reason = keyof typeof REASONS;

export interface WaitScope extends Scope {
  reason?: Reason;
}

/** Waits that are alike. The track, the start and the object are those of the longest. */
export interface WaitGroup {
  total_ns: Ns;
  count: number;
  max_ns: Ns;
  longest_start_ns: Ns;
  track: Id;
  reason: Reason;
  /** The system call. */
  call: string | null;
  /** The file, socket or lock. */
  object: string | null;
  behind_thread: string | null;
  /** Only timing suggests that thread. */
  inferred: boolean;
  zone: Site | null;
  /** The innermost that is not the runtime's, and the file and line in it. */
  function: string | null;
  place: string | null;
  /** 0 if there is none. */
  stack: StackId;
}

/** Of all the waits in the scope. */
interface Waited {
  count: number;
  total_ns: Ns;
  /** Those of a millisecond or more that have no stack. */
  unseen_count: number;
  unseen_ns: Ns;
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** The longest total first. */
    waits: Route<WaitScope & Paging, Page<WaitGroup> & Waited>;
    /** Its sites are functions, and its counts are of waits. */
    'waits/tree': Route<TreeQuery & WaitScope, Tree>;
  }
}
