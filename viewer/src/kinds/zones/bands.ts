import type { Ns } from '../../api/common';
import type { ZoneItem } from './api';

/** Joined bands stay within cells this many resolutions long, so that panning does not recut them. */
const CELL = 128;

/**
 * Sorts a track's items into depths. The index cuts a long band into pieces too narrow for a label;
 * pieces that touch and look the same are joined again.
 */
export function intoDepths(items: ZoneItem[], resolution: Ns): (ZoneItem[] | undefined)[] {
  const depths: (ZoneItem[] | undefined)[] = [];
  const cellOf = (item: ZoneItem) => Math.floor(item[1] / (CELL * resolution));
  for (const item of items) {
    const row = (depths[item[0]] ??= []);
    const last = row.at(-1);
    const alike = last && last[3] > 1 && item[3] > 1 && last[4] === item[4] && last[6] === item[6];
    if (alike && item[1] - last[2] < resolution && cellOf(last) === cellOf(item))
      [last[2], last[3]] = [item[2], last[3] + item[3]];
    else row.push(item);
  }
  return depths;
}
