/**
 * In a report there is no server. The page holds its replies, and questions are answered from those:
 * as they are, or by sorting, searching and cutting them. src/report/ chooses what it holds.
 */
import type { TileQuery } from '../../api/tiles';
import { parts } from './parts';
import { barsWithin, pageOf, pickFrame, type Query, subtreeOf } from './selecting';
import { keptTiles } from './tiles';

type Reply = Record<string, unknown>;

/** These only pick from a reply, or name what a report has only one of. */
const NOT_IN_KEY = new Set(
  'job offset limit search descending ascending counter by_total min_severity parts path base name first bars'.split(
    ' ',
  ),
);
const SORTED_HERE = ['statistics', 'samples/spots'];

const replies = new Map<string, Reply>();
/** Settings last as long as the tab. */
const memos = new Map<unknown, string>();

function keyOf(route: string, query: Query): string {
  const pairs = Object.entries(query)
    .filter(([name]) => !NOT_IN_KEY.has(name) && (name !== 'sort' || !SORTED_HERE.includes(route)))
    .map(([name, value]) => `${name}=${String(value === true ? 1 : value || 0)}`)
    .filter((pair) => !pair.endsWith('=0'));
  return [route, ...pairs.sort()].join(' ');
}

/** Before any question. */
export async function unpackReplies(): Promise<void> {
  const all = await Promise.all(parts.filter(({ route }) => !route).map(({ unpack }) => unpack()));
  for (const [route, query, reply] of all.flat() as [string, string, Reply][])
    replies.set(keyOf(route, Object.fromEntries(new URLSearchParams(query))), reply);
}

/** The reply as it is kept, whatever its order and its page. */
export const keptReply = (route: string, query: Query = {}) => replies.get(keyOf(route, query));

export const hasRowsOf = (route: string): boolean =>
  [...replies].some(
    ([key, { rows, nodes, worst }]) =>
      key.split(' ')[0] === route && ((rows ?? nodes ?? worst) as unknown[]).length > 0,
  );

/** Those of the run length that is nearest to the one wanted. */
function barsOf({ set, group }: Query) {
  const distance = (length: number) => Math.abs(Math.log2(length / Number(group ?? 1)));
  const lengths = Array.from({ length: 53 }, (_, power) => 2 ** power);
  const found = lengths
    .sort((a, b) => distance(a) - distance(b))
    .map((length) => keptReply('frames/bars', { set, group: length }));
  return (found.find(Boolean)?.bars ?? []) as Parameters<typeof barsWithin>[0];
}

/** That of the frame, or else the first after it. */
function imageOf({ set, number }: Query): Reply {
  const images = [...replies]
    .filter(([key]) => key.startsWith('frames/image ') && key.endsWith(` set=${String(set)}`))
    .map(([, image]) => image)
    .filter(({ frame }) => Number(frame) >= Number(number));
  return images.sort((a, b) => Number(a.frame) - Number(b.frame))[0] ?? {};
}

function select(reply: Reply, query: Query): unknown {
  if (reply.rows) return { ...reply, ...pageOf(reply.rows as Reply[], query) };
  if (reply.nodes) return subtreeOf(reply as Parameters<typeof subtreeOf>[0], query);
  if (reply.worst) return { ...reply, worst: (reply.worst as []).slice(0, Number(query.limit)) };
  return reply;
}

/** Undefined if the report does not have it. `body` is that of a POST. */
export async function keptAnswer(route: string, query: Query, body?: string): Promise<unknown> {
  if (route.startsWith('timeline/')) return keptTiles(route, query as unknown as TileQuery);
  if (route === 'frames/bars') return { bars: barsWithin(barsOf(query), query) };
  if (route === 'frame') return { frame: pickFrame(barsOf(query), query) };
  if (route === 'frames/image') return imageOf(query);
  if (route === 'memo') {
    if (body !== undefined) memos.set(query.name, body);
    return { text: memos.get(query.name) ?? '', version: 0 };
  }
  const reply = keptReply(route, query);
  return reply && select(reply, query);
}
