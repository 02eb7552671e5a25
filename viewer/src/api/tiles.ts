/**
 * Tiles: a row's stretch of time at one level of detail. Every `timeline/…` route takes a `TileQuery`
 * and gives, for each id, the items that touch [from, to], unclipped. Neighbours shorter than
 * `resolution` merge into one item with a count, so a row has at most about
 * 2 * (to - from) / resolution. Items are arrays, to keep replies small.
 */
import type { Id, Ns } from './common';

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
