/** Picking from a reply that a report holds, as the server picks from a result that it keeps. */

export type Query = Record<string, string | number | boolean | number[] | undefined>;
type Row = Record<string, unknown>;

const objectIn = (row: Row, key: string) =>
  typeof row[key] === 'object' && row[key] ? (row[key] as Row) : undefined;

function matches(row: Row, { search, min_severity: severity }: Query): boolean {
  const wanted = String(search ?? '').toLowerCase();
  const texts = Object.values(objectIn(row, 'site') ?? row).filter((it) => typeof it === 'string');
  return (
    (!wanted || texts.some((text) => text.toLowerCase().includes(wanted))) &&
    (!severity || Number(row.severity) >= Number(severity))
  );
}

function keyOf(row: Row, { sort, counter, by_total: byTotal }: Query): unknown {
  if (counter) return objectIn(row, byTotal ? 'total' : 'self')?.[String(counter)];
  return sort === 'name' ? (objectIn(row, 'site') ?? row).name : row[String(sort)];
}

/** Rows that lack what is sorted by stay in the server's order. */
export function pageOf(all: Row[], query: Query) {
  const rows = all.filter((row) => matches(row, query));
  const sign = query.descending || query.counter ? -1 : 1;
  rows.sort((first, second) => {
    const [a, b] = [keyOf(first, query), keyOf(second, query)] as [string, string];
    return sign * (Number(a > b) - Number(a < b));
  });
  if (query.ascending) rows.reverse();
  const [offset, limit] = [Number(query.offset ?? 0), Number(query.limit ?? rows.length)];
  return { total: rows.length, rows: rows.slice(offset, offset + limit) };
}

type Node = [depth: number, site: number, ...figures: number[]];

/** Undefined if the report lacks all that lies below. */
export function subtreeOf(tree: { total_ns: number; nodes: Node[] }, query: Query) {
  let { total_ns: total, nodes } = tree;
  for (const site of (query.path ?? []) as number[]) {
    const at = nodes.findIndex(([depth, id]) => depth === 0 && id === site);
    const [, , , whole = 0, self = 0, children, partial = 0, partialSelf = 0] = nodes[at] ?? [];
    const next = nodes.findIndex(([depth], index) => index > at && depth === 0);
    nodes = nodes
      .slice(at + 1, next < 0 ? undefined : next)
      .map(([depth, ...rest]) => [depth - 1, ...rest]);
    if (at < 0 || (children && nodes.length === 0)) return undefined;
    total = query.direction === 'top_down' ? whole + partial : self + partialSelf;
  }
  return { ...tree, total_ns: total, nodes };
}

type Bar = [number: number, begin: number, end: number, flags: number, ...rest: number[]];

export function barsWithin(bars: Bar[], { first, group, bars: count }: Query): Bar[] {
  const end = Number(first) + Number(group) * Number(count);
  return bars.filter(([number]) => number >= Number(first) && number < end);
}

/** Of the frames that have a bar. */
export function pickFrame(bars: Bar[], { pick, value }: Query) {
  const wanted = Number(value);
  const bar = {
    number: () => bars.find(([number]) => number === wanted),
    next: () => bars.find(([number]) => number > wanted),
    previous: () => bars.findLast(([number]) => number < wanted),
    time: () => bars.find(([, , end]) => end > wanted) ?? bars.at(-1),
  }[pick as 'number']();
  return bar ? { number: bar[0], begin: bar[1], end: bar[2], startup: (bar[3] & 1) > 0 } : null;
}
