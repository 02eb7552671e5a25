/** Which rows the timeline has, in what order and how tall. Places are in CSS pixels. */
import { computed } from '@preact/signals';
import type { Id } from '../api/common';
import type { Contents, Track } from '../api/trace';
import { clamp } from '../base/numbers';
import {
  DEPTH_HEIGHT,
  fromKinds,
  type Row,
  type RowSource,
  type Strip,
  type StripPlace,
  type TrackRow,
} from '../plugin/kind';
import { arrangement, matcherOf } from '../state/arrangement';
import { afterPeer, peerOf, processLabel, trackLabel } from '../state/trace';

export const RULER_HEIGHT = 24;
export const UNDER_RULER_HEIGHT = 20;
/** Below the last depth shown, the next one peeps out. */
export const PEEK_HEIGHT = 3;
const PADDING = 3;
const LINE_HEIGHT = DEPTH_HEIGHT + 2 * PADDING;
const FEWEST_DEFAULT_DEPTHS = 5;
/** With more peers than this, each starts folded: as one row, with the top of its main thread. */
const MOST_OPEN_PEERS = 8;
const FOLDED_DEPTHS = 2;

export interface Layout {
  /** Each list has its own tops, from 0. */
  pinned: Row[];
  scrolling: Row[];
}

const natural = new Intl.Collator('en', { numeric: true });
const strips = computed(() => fromKinds((kind) => kind.strips));

export function bottomOf(rows: readonly Row[]): number {
  const last = rows.at(-1);
  return last ? last.top + last.height : 0;
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => Id): Map<Id, Item[]> {
  const groups = new Map<Id, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** The main thread, other threads by group and name, queues, fibers, spans; each with its lanes. */
function inDefaultOrder(tracks: Track[]): Track[] {
  const kinds = ['thread', 'queue', 'fiber', 'lane'];
  const sorted = [...tracks].sort(
    (a, b) =>
      Number(b.main) - Number(a.main) ||
      kinds.indexOf(a.kind) - kinds.indexOf(b.kind) ||
      a.group - b.group ||
      (a.name === b.name ? 0 : natural.compare(a.name, b.name)),
  );
  const owners = new Set(tracks.filter(({ kind }) => kind !== 'lane').map(({ id }) => id));
  const groups = groupBy(sorted, ({ kind, parent }) =>
    kind === 'lane' && owners.has(parent) ? parent : 0,
  );
  return (groups.get(0) ?? [])
    .flatMap((track) => [track, ...(groups.get(track.id) ?? [])])
    .filter((track) => strips.value.some(({ has }) => has(track)));
}

function withMoves<Item extends { id: Id }>(items: Item[]): Item[] {
  const moved = [...items];
  for (const move of arrangement.moves.value) {
    const [from = -1, to = -1] = move.map((id) => moved.findIndex((item) => item.id === id));
    if (from >= 0 && to >= 0) moved.splice(to, 0, ...moved.splice(from, 1));
  }
  return moved;
}

function isShown({ place, has }: Strip, track: Track, collapsed: boolean): boolean {
  const stays = place === 'levels' || (place === 'above' && track.rows === 0);
  return (stays || !collapsed) && has(track);
}

function heightAt(place: StripPlace, track: Track, collapsed: boolean): number {
  let sum = 0;
  for (const strip of strips.value)
    if (strip.place === place && isShown(strip, track, collapsed))
      sum += strip.height?.(track) ?? 0;
  return sum;
}

/** The strips that a row shows, with their places from its top. */
export function stripsOf({ track, collapsed, tops }: TrackRow) {
  const next = { ...tops };
  return strips.value
    .filter((strip) => isShown(strip, track, collapsed))
    .map((strip) => {
      const top = next[strip.place];
      next[strip.place] += strip.height?.(track) ?? 0;
      return { strip, top, bottom: strip.height ? next[strip.place] : tops.below };
    });
}

function levelsOf(track: Track): number {
  let most = track.rows;
  for (const { levels, has } of strips.value)
    if (levels && has(track)) most = Math.max(most, levels(track));
  return most;
}

/** The most depths that each track can show with all of them fitting in the room. */
function defaultDepths(tracks: Track[], room: number): number {
  const fixed = tracks.reduce(
    (sum, track) => sum + LINE_HEIGHT + heightAt('above', track, false),
    0,
  );
  const levels = tracks.map(levelsOf);
  const height = (depths: number) =>
    levels.reduce((sum, count) => sum + Math.min(count, depths) * DEPTH_HEIGHT, fixed);
  let depths = FEWEST_DEFAULT_DEPTHS;
  while (depths * DEPTH_HEIGHT < room && height(depths + 1) <= room) depths++;
  return depths;
}

function trackParts(track: Track, collapsed: boolean, wanted: number) {
  const count = collapsed ? track.rows : levelsOf(track);
  const depths = clamp(wanted, 1, Math.max(count, 1));
  const above = Math.max(heightAt('top', track, collapsed), PADDING);
  const levels = above + heightAt('above', track, collapsed);
  const peek = depths < count && !collapsed ? PEEK_HEIGHT : 0;
  const below =
    count > 0 ? levels + depths * DEPTH_HEIGHT + peek : Math.max(levels, above + DEPTH_HEIGHT);
  const height = below + heightAt('below', track, collapsed) + PADDING;
  const tops = { top: 0, above, levels, below };
  return { type: 'track' as const, track, levels: count, depths, tops, height };
}

type Member = Track | RowSource;

const isTrack = (member: Member): member is Track => 'rows' in member;
const labelOf = (member: Member) => (isTrack(member) ? trackLabel(member) : member.label);

/** `room` is the height that tracks share until the user sizes them. */
export function layOut({ processes, tracks: allTracks }: Contents, room: number): Layout {
  const layout: Layout = { pinned: [], scrolling: [] };
  const collapsedIds = new Set(arrangement.collapsed.value);
  const pinnedIds = new Set(arrangement.pinned.value);
  const chosenDepths = new Map(arrangement.depths.value);
  const filter = arrangement.filter.value;
  const matchesLabel = matcherOf(filter);
  const matches = (member: Member) => !filter || matchesLabel(labelOf(member));
  const peers = new Map(processes.map((process) => [process.id, peerOf.value(process)]));
  const tracks = inDefaultOrder(allTracks);
  const usualDepths = defaultDepths(tracks.filter(matches), room);

  /** A row of one line, at the end of its list. */
  function placeRow(id: Id, label: string, owner: Id, process: Id, pinned = false) {
    const top = bottomOf(pinned ? layout.pinned : layout.scrolling);
    const collapsed = collapsedIds.has(id);
    return { id, label, toggles: id, owner, process, top, height: LINE_HEIGHT, collapsed, pinned };
  }

  function add(member: Member, owner: Id): void {
    const [{ id, process }, pinned] = [member, pinnedIds.has(member.id)];
    // Every peer has the same names, and a pinned row is not under its peer's heading.
    const label = afterPeer(pinned ? peers.get(process) : undefined, labelOf(member));
    const row = placeRow(id, label, owner, process, pinned);
    const list = pinned ? layout.pinned : layout.scrolling;
    if (isTrack(member)) {
      const depths = row.collapsed ? 1 : (chosenDepths.get(id) ?? usualDepths);
      list.push(Object.assign(row, trackParts(member, row.collapsed, depths)));
    } else {
      const height = row.collapsed ? LINE_HEIGHT : (member.height ?? LINE_HEIGHT);
      list.push({ ...row, height, type: 'own', source: member });
    }
  }

  function addAll(all: Member[], shown: Member[], owner: Id): void {
    const open = new Set(shown);
    for (const member of all) if (open.has(member) || pinnedIds.has(member.id)) add(member, owner);
  }

  const own = fromKinds((kind) => kind.rows?.());
  const members = groupBy([...tracks, ...own], ({ process }) => process);
  const grouped = processes.length > 1;
  const crowded = [...peers.values()].filter(Boolean).length > MOST_OPEN_PEERS;
  const orderOf = ({ id }: { id: Id }) => peers.get(id)?.order ?? -1;
  for (const process of withMoves(processes.toSorted((a, b) => orderOf(a) - orderOf(b)))) {
    const [{ id, pid }, label, isPeer] = [process, processLabel(process), !!peers.get(process.id)];
    const all = withMoves(members.get(id) ?? []);
    const shown = grouped && matchesLabel(label) ? all : all.filter(matches);
    const collapsed = grouped && collapsedIds.has(id) !== (crowded && isPeer);
    const first = collapsed && isPeer && shown.find(isTrack);
    if (first) {
      const row = { ...placeRow(first.id, label, id, id), toggles: id, collapsed };
      layout.scrolling.push({ ...row, ...trackParts(first, true, FOLDED_DEPTHS) });
    } else if (grouped && shown.length > 0)
      layout.scrolling.push({ ...placeRow(id, label, 0, id), collapsed, type: 'heading', pid });
    addAll(all, collapsed ? [] : shown, id);
  }

  for (const { id, label, rows } of fromKinds((kind) => kind.group?.())) {
    const shown = rows.filter(matches);
    if (shown.length > 0) layout.scrolling.push({ ...placeRow(id, label, 0, 0), type: 'heading' });
    addAll(withMoves(rows), collapsedIds.has(id) ? [] : shown, id);
  }
  return layout;
}
