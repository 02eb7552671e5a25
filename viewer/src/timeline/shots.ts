/**
 * A shot is one row's picture of some stretch of time at some resolution. A row keeps a few, so that
 * whatever the view, something can be drawn at once: the best shot where it reaches, and the next
 * best beside it.
 */
import type { Ns } from '../api/common';
import type { TimeWindow } from '../base/time-window';

/** For zones: it has the depths from `first_depth` up to just before `depths`. */
export interface Depths {
  first_depth?: number;
  depths?: number;
}

export interface Framing extends Depths {
  from: Ns;
  to: Ns;
  resolution: Ns;
}

export interface Shot<Data> extends Framing {
  revision: number;
  data: Data;
}

export interface Piece<Data> {
  from: Ns;
  to: Ns;
  data: Data;
}

const KEPT = 4;

/**
 * The view and `margin` of it to each side. The resolution is a power of two, between 1.5 and 3
 * pixels, so that small moves need no new picture.
 */
export function frame(window: TimeWindow, width: number, margin: number): Framing {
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

export function serves(have: Framing, wanted: Framing): boolean {
  return (
    depthsLacking(have, wanted) === 0 &&
    have.resolution === wanted.resolution &&
    have.from <= wanted.from &&
    have.to >= wanted.to
  );
}

/** The latest few, and the widest, which stands in while zooming out. */
export function withShot<Data>(shots: Shot<Data>[], added: Shot<Data>): Shot<Data>[] {
  const all = [added, ...shots.filter((shot) => !serves(added, shot))];
  const widest = all.reduce((a, b) => (b.to - b.from > a.to - a.from ? b : a));
  return all.filter((shot, index) => index < KEPT - 1 || shot === widest);
}

/** Covers as much of the wanted stretch as the shots can, each part by the best that has it. */
export function cover<Data>(shots: readonly Shot<Data>[], wanted: Framing): Piece<Data>[] {
  const mismatch = (shot: Framing) => Math.abs(Math.log2(shot.resolution / wanted.resolution));
  const ranked = [...shots].sort(
    (a, b) =>
      depthsLacking(a, wanted) - depthsLacking(b, wanted) ||
      b.revision - a.revision ||
      mismatch(a) - mismatch(b),
  );
  const pieces: Piece<Data>[] = [];
  let holes = [{ from: wanted.from, to: wanted.to }];
  for (const shot of ranked) {
    holes = holes.flatMap((hole) => {
      const [from, to] = [Math.max(hole.from, shot.from), Math.min(hole.to, shot.to)];
      if (from >= to) return [hole];
      pieces.push({ from, to, data: shot.data });
      const sides = [
        { from: hole.from, to: from },
        { from: to, to: hole.to },
      ];
      return sides.filter((side) => side.from < side.to);
    });
  }
  return pieces;
}
