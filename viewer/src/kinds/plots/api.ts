import type { Color, Id, Ns, ValueFormat } from '../../api/common';

/** A plot, a series of typed values, or a memory pool's bytes in use (as bytes, step and fill). */
export interface Series {
  id: Id;
  kind: 'plot' | 'memory';
  /** Empty for the default pool. */
  name: string;
  process: Id;
  color: Color;
  format: ValueFormat;
  step: boolean;
  fill: boolean;
}

/**
 * Points of a series, in order of time, with the nearest one before `from` and after `to`. `time` is
 * that of the first of `count` merged points, and `last` the value after them. For an array, min and
 * max span its elements. Where there is no finite number, all three are null. `text` shows the last
 * value if a number cannot (strings, arrays, booleans, NaN, integers past 2^53), cut to 200 bytes.
 */
export type PointItem = [
  time: Ns,
  count: number,
  min: number | null,
  max: number | null,
  last: number | null,
  text?: string,
];

declare module '../../api/trace' {
  interface Contents {
    series?: Series[];
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are plots or memory pools. */
    'timeline/series': TileRoute<PointItem>;
  }
}
