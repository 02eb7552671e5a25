/**
 * A report has each route's tiles for a few spans of time, at a few resolutions. A question is
 * answered from the coarsest that is fine enough, or else from the finest.
 */
import type { Ns } from '../../api/common';
import type { TileQuery, Tiles } from '../../api/tiles';
import { type Part, parts } from './parts';

type Span = Pick<TileQuery, 'from' | 'to'>;
type Item = number[];
/** Its other lists are of what the items name. */
type Reply = Tiles<Item> & { levels?: number[] };

/** More detail in a span that is narrower than this many resolutions would hardly show. */
const NARROWEST = 16;

const levels = parts.filter(({ route }) => route);
const all: Span = {
  from: Math.min(...levels.map(({ from }) => from)),
  to: Math.max(...levels.map(({ to }) => to)),
};
const isAll = ({ from, to }: Span) => from === all.from && to === all.to;

/** Cuts a question's time where the report's detail changes. Outside a report it is one piece. */
export function stretchesOf({ from, to, resolution }: Omit<TileQuery, 'ids'>): Span[] {
  const edges = levels
    .filter((level) => !isAll(level) && level.to - level.from >= NARROWEST * resolution)
    .flatMap((level) => [level.from, level.to])
    .filter((time) => time > from && time < to);
  const ends = [...new Set(edges), to].sort((a, b) => a - b);
  return ends.map((end, index) => ({ from: ends[index - 1] ?? from, to: end }));
}

function levelFor(route: string, { from, to, resolution }: Omit<TileQuery, 'ids'>) {
  const holding = levels
    .filter((level) => level.route === route)
    .filter((level) => isAll(level) || (level.from <= from && level.to >= to))
    .sort((a, b) => a.resolution - b.resolution);
  return holding.findLast((level) => level.resolution <= resolution) ?? holding[0];
}

/** The coarsest that any row has to be drawn at, at that time. */
export function finestResolutionAt(time: Ns): Ns {
  const routes = [...new Set(levels.map(({ route }) => route ?? ''))];
  const finest = (route: string): Part | undefined =>
    levelFor(route, { from: time, to: time, resolution: 1 });
  return Math.max(1, ...routes.map((route) => finest(route)?.resolution ?? 1));
}

/** Copies, since whoever draws them may join them. A line needs the nearest point on each side. */
function itemsWithin(items: Item[], { route, times }: Part, { from, to }: Span): Item[] {
  const [[begin = 0, end = 0], reach] = [times, route === 'timeline/series' ? 1 : 0];
  const touches = (_: Item, index: number) =>
    (items[index - reach]?.[begin] ?? from) <= to && (items[index + reach]?.[end] ?? to) >= from;
  return items.filter(touches).map((item) => [...item]);
}

export async function keptTiles(route: string, query: TileQuery) {
  const level = levelFor(route, query);
  const replies = ((await level?.unpack()) ?? []) as Reply[];
  const found = query.ids.map((id) => {
    const reply = replies.find(({ rows }) => rows.some((row) => row.id === id));
    const index = reply?.rows.findIndex((row) => row.id === id) ?? -1;
    return { id, items: reply?.rows[index]?.items ?? [], levels: reply?.levels?.[index] ?? 0 };
  });
  const named = (key: string) =>
    replies.flatMap((reply) => (reply as unknown as Record<string, unknown[]>)[key] ?? []);
  return {
    rows: found.map(({ id, items }) => ({
      id,
      items: level ? itemsWithin(items, level, query) : [],
    })),
    levels: found.map(({ levels }) => levels),
    sites: named('sites'),
    functions: named('functions'),
    locks: named('locks'),
  };
}
