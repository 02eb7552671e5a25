/**
 * Tiles: a row's stretch of time at one level of detail. Every `timeline/…` route takes a `TileQuery`
 * and gives, for each id, the items that touch [from, to], unclipped. Neighbours shorter than
 * `resolution` merge into one item with a count, so a row has at most about
 * 2 * (to - from) / resolution. Items are arrays, to keep replies small.
 */
import type { Id, Ns } from './common';
import type { StackId } from './stacks';

export interface TileQuery {
  /** At most 64. */
  ids: Id[];
  from: Ns;
  to: Ns;
  /** At least 1, and at least (to - from) / 16384. */
  resolution: Ns;
}

export interface Tiles<Item> {
  /** One for each id. */
  rows: { id: Id; items: Item[] }[];
}

/**
 * Of a track, or of a process for all its tracks, in order of begin. Merged ones are of one kind.
 * - suspended: until the resume, or the end of the trace
 * - gap: data was lost; `amount` is the zones and events lost
 * - stall: the thread waited for room in the pool
 * - missing: from where a cut file's data for the row ends; also of a plot or a pool
 * - attach, exit, crash: moments. For a crash, `amount` is the signal and `text` the open zones.
 */
export type StateItem = [
  begin: Ns,
  end: Ns,
  kind: 'suspended' | 'gap' | 'stall' | 'missing' | 'attach' | 'exit' | 'crash',
  amount: number,
  text: string,
  stack?: StackId,
];
