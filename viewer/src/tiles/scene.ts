/** Time against pixels, for one painting or one look at what is under the pointer. */
import type { Id, Ns } from '../api/common';
import { firstWhere } from '../base/numbers';
import type { Range, TimeWindow } from '../base/time-window';
import type { Pen } from '../widgets/pen';
import { TileCache } from './cache';

/** How near the pointer must come to something thin. */
const REACH = 3;

type SpanItem = [begin: Ns, end: Ns, ...unknown[]];
type MomentItem = [time: Ns, ...unknown[]];

export const momentRange = (time: Ns): Range => ({ begin: time, end: time });

/** Of items in order of time. */
export const momentsWithin = <Item extends MomentItem>(items: Item[], from: Ns, to: Ns): Item[] =>
  items.slice(
    firstWhere(items, ([time]) => time >= from),
    firstWhere(items, ([time]) => time > to),
  );

export class Scene {
  readonly pixelsPerNs: number;
  private readonly wanted = new Map<TileCache<unknown>, Set<Id>>();

  constructor(
    readonly window: TimeWindow,
    readonly width: number,
  ) {
    this.pixelsPerNs = width / window.span;
  }

  x(time: Ns): number {
    return (time - this.window.start - this.window.fraction) * this.pixelsPerNs;
  }

  time(x: number): Ns {
    return this.window.timeAt(x / this.width);
  }

  want(cache: TileCache<unknown>, id: Id): void {
    this.wanted.set(cache, (this.wanted.get(cache) ?? new Set<Id>()).add(id));
  }

  /** Has the rows that were drawn or wanted fetched for `window`, and no others. */
  fetch(window: TimeWindow): void {
    for (const cache of TileCache.all)
      cache.want([...(this.wanted.get(cache) ?? [])], window, this.width);
  }

  /** Draws each piece that a cache has of a row, kept to its own stretch. */
  drawRow<Data>(pen: Pen, cache: TileCache<Data>, id: Id, draw: Drawer<Data>): void {
    this.want(cache, id);
    const pieces = cache.pieces(id, this.window, this.width);
    for (const { from, to, data } of pieces) {
      const [left, right] = [Math.max(this.x(from), 0), Math.min(this.x(to), this.width)];
      if (pieces.length === 1) draw(data, from, to);
      else
        pen.clipped(Math.round(left), 0, Math.round(right), pen.height, () => draw(data, from, to));
    }
  }

  /** The tile of a row that is drawn at `time`. */
  dataAt<Data>(cache: TileCache<Data>, id: Id, time: Ns): Data | undefined {
    const pieces = cache.pieces(id, this.window, this.width);
    return pieces.find(({ from, to }) => from <= time && time <= to)?.data;
  }

  spanAt<Item extends SpanItem>(cache: TileCache<Item[]>, id: Id, x: number): Item | undefined {
    return this.nearest(this.dataAt(cache, id, this.time(x)), x, ([begin, end]) => [begin, end]);
  }

  momentAt<Item extends MomentItem>(cache: TileCache<Item[]>, id: Id, x: number): Item | undefined {
    return this.nearest(this.dataAt(cache, id, this.time(x)), x, ([at]) => [at, at], 2 * REACH);
  }

  /** The item that lies closest to `x`, within `reach` pixels. Of several there, the last. */
  nearest<Item>(
    items: readonly Item[] | undefined,
    x: number,
    extent: (item: Item) => [Ns, Ns],
    reach = REACH,
  ): Item | undefined {
    let [best, bestDistance]: [Item | undefined, number] = [undefined, reach];
    for (const item of items ?? []) {
      const [begin, end] = extent(item);
      const distance = Math.max(this.x(begin) - x, x - this.x(end), 0);
      if (distance <= bestDistance) [best, bestDistance] = [item, distance];
    }
    return best;
  }
}

type Drawer<Data> = (data: Data, from: Ns, to: Ns) => void;
