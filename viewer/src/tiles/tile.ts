/**
 * A tile is one row's data for some stretch of time at some level of detail. A row keeps a few, so
 * that whatever the view, something can be drawn at once: the best tile where it reaches, and the
 * next best beside it.
 */
import type { TileQuery } from '../api/tiles';
import type { TimeWindow } from '../base/time-window';

/** For nested spans: a tile has the depths from `first_depth` up to just before `depths`. */
export interface Depths {
  first_depth?: number;
  depths?: number;
}

export type LevelOfDetail = Omit<TileQuery, 'ids'> & Depths;

export interface Tile<Data> extends LevelOfDetail {
  revision: number;
  data: Data;
}

export type Piece<Data> = Pick<Tile<Data>, 'from' | 'to' | 'data'>;

const KEPT = 4;

/**
 * The view and `margin` of it to each side. The resolution is a power of two, between 1.5 and 3
 * pixels, so that small moves need no new tile.
 */
export function levelOfDetail(window: TimeWindow, width: number, margin: number): LevelOfDetail {
  const pixel = window.span / Math.min(width, 8000);
  return {
    from: window.timeAt(-margin) - 1,
    to: window.timeAt(1 + margin) + 1,
    resolution: 2 ** Math.max(Math.floor(Math.log2(3 * pixel)), 0),
  };
}

/** How many of the wanted depths are not among those that it has. */
function depthsLacking(have: Depths, wanted: Depths): number {
  const above = (have.first_depth ?? 0) - (wanted.first_depth ?? 0);
  return Math.max(above, 0) + Math.max((wanted.depths ?? 0) - (have.depths ?? 0), 0);
}

export function serves(have: LevelOfDetail, wanted: LevelOfDetail): boolean {
  return (
    depthsLacking(have, wanted) === 0 &&
    have.resolution === wanted.resolution &&
    have.from <= wanted.from &&
    have.to >= wanted.to
  );
}

/** The latest few, and the widest, which stands in while zooming out. */
export function withTile<Data>(tiles: Tile<Data>[], added: Tile<Data>): Tile<Data>[] {
  const all = [added, ...tiles.filter((tile) => !serves(added, tile))];
  const widest = all.reduce((a, b) => (b.to - b.from > a.to - a.from ? b : a));
  return all.filter((tile, index) => index < KEPT - 1 || tile === widest);
}

/** Covers as much of the wanted stretch as the tiles can, each part by the best that has it. */
export function cover<Data>(tiles: readonly Tile<Data>[], wanted: LevelOfDetail): Piece<Data>[] {
  const mismatch = (tile: LevelOfDetail) =>
    Math.abs(Math.log2(tile.resolution / wanted.resolution));
  const ranked = [...tiles].sort(
    (a, b) =>
      depthsLacking(a, wanted) - depthsLacking(b, wanted) ||
      b.revision - a.revision ||
      mismatch(a) - mismatch(b),
  );
  const pieces: Piece<Data>[] = [];
  let holes = [{ from: wanted.from, to: wanted.to }];
  for (const tile of ranked) {
    holes = holes.flatMap((hole) => {
      const [from, to] = [Math.max(hole.from, tile.from), Math.min(hole.to, tile.to)];
      if (from >= to) return [hole];
      pieces.push({ from, to, data: tile.data });
      const sides = [
        { from: hole.from, to: from },
        { from: to, to: hole.to },
      ];
      return sides.filter((side) => side.from < side.to);
    });
  }
  return pieces;
}
