/** Time against pixels, for one painting or one look at what is under the pointer. */
import type { Id, Ns } from '../api/common';
import type { TimeWindow } from '../base/time-window';
import type { Pen } from '../widgets/pen';
import type { PictureCache } from './picture-cache';

export class Scene {
  readonly pixelsPerNs: number;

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

  /** Draws each piece that a cache has of a row, kept to its own stretch. */
  drawRow<Data>(pen: Pen, cache: PictureCache<Data>, id: Id, draw: Drawer<Data>): void {
    const pieces = cache.pieces(id, this.window, this.width);
    for (const { from, to, data } of pieces) {
      const [left, right] = [Math.max(this.x(from), 0), Math.min(this.x(to), this.width)];
      if (pieces.length === 1) draw(data, from, to);
      else
        pen.clipped(Math.round(left), 0, Math.round(right), pen.height, () => draw(data, from, to));
    }
  }

  /** The picture of a row that is drawn at `time`. */
  dataAt<Data>(cache: PictureCache<Data>, id: Id, time: Ns): Data | undefined {
    const pieces = cache.pieces(id, this.window, this.width);
    return pieces.find(({ from, to }) => from <= time && time <= to)?.data;
  }

  /** The item that lies closest to `x`, within `reach` pixels. Of several there, the last. */
  nearest<Item>(
    items: readonly Item[] | undefined,
    x: number,
    reach: number,
    extent: (item: Item) => [Ns, Ns],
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
