/** Which rows the timeline has, in what order and how tall. Places are in CSS pixels. */
import type { Id } from '../api/common';
import type { Core } from '../api/sampling';
import type { LockKind } from '../api/timeline';
import type { Contents, FrameSet, Process, Series, Track } from '../api/trace';
import { clamp } from '../base/numbers';
import { type Arrangement, matcherOf } from '../state/arrangement';

export const RULER_HEIGHT = 24;
export const FRAMES_HEIGHT = 20;
export const DEPTH_HEIGHT = 17;
export const MARKS_HEIGHT = 11;
export const LOCK_HEIGHT = 15;
export const SAMPLES_HEIGHT = 8;
export const RUNNING_HEIGHT = 9;
/** The row that heads the cores. No definition or core has this id. */
const CORES_ID = 2 ** 31 - 1;
/** Below the last depth shown, the next one peeps out. */
export const PEEK_HEIGHT = 3;
const PADDING = 3;
const LINE_HEIGHT = DEPTH_HEIGHT + 2 * PADDING;
const SERIES_HEIGHT = 46;
const FEWEST_DEFAULT_DEPTHS = 5;
const MOST_LOCK_ROWS = 16;
/** With more ranks than this, each starts folded: as one row, with the top of its main thread. */
const MOST_OPEN_RANKS = 8;
const FOLDED_DEPTHS = 2;

export interface TrackParts {
  kind: 'track';
  track: Track;
  /** How many are shown. */
  depths: number;
  locks: LockKind[];
  /** Kinds that have no row. A line under the others counts them. */
  moreLocks: number;
  /** From the row's top. */
  samplesTop: number;
  runningTop: number;
  zonesTop: number;
  locksTop: number;
}

type Parts =
  | TrackParts
  | { kind: 'process'; process: Process }
  | { kind: 'series'; series: Series }
  | { kind: 'frames'; set: FrameSet }
  | { kind: 'cores' | 'core' };

interface RowPlace {
  id: Id;
  label: string;
  /** What its arrow opens or closes: itself, or the rank that is folded into it. */
  toggles: Id;
  /** The rows with the same owner can change places. 0 for a process. */
  owner: Id;
  top: number;
  height: number;
  collapsed: boolean;
  pinned: boolean;
}

export type Row = RowPlace & Parts;
export type TrackRow = RowPlace & TrackParts;

export interface Layout {
  /** Each list has its own tops, from 0. */
  pinned: Row[];
  scrolling: Row[];
}

export interface LayoutInput {
  contents: Contents;
  arrangement: Arrangement;
  lockRows: ReadonlyMap<Id, LockKind[]>;
  cores: (Core & { label: string })[];
  /** The set that lies under the ruler, and so needs no row. */
  frameSet: Id;
  /** The height that tracks share until the user sizes them. */
  room: number;
  labelOf: (parts: Track | Process | Series | FrameSet) => string;
}

type Subject = Track | Series | FrameSet;

const natural = new Intl.Collator('en', { numeric: true });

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

/** The main thread, other threads by group and name, fibers, spans; each followed by its lanes. */
function inDefaultOrder(tracks: Track[]): Track[] {
  const kinds = ['thread', 'fiber', 'lane'];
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
    .filter(
      (track) => track.rows + track.marks + track.lock_events + track.samples + track.switches > 0,
    );
}

function withMoves<Item extends { id: Id }>(items: Item[], moves: Arrangement['moves']): Item[] {
  const moved = [...items];
  for (const move of moves) {
    const [from = -1, to = -1] = move.map((id) => moved.findIndex((item) => item.id === id));
    if (from >= 0 && to >= 0) moved.splice(to, 0, ...moved.splice(from, 1));
  }
  return moved;
}

/** The most depths that each track can show with all of them fitting in the room. */
function defaultDepths(tracks: Track[], room: number): number {
  const height = (depths: number) =>
    tracks.reduce(
      (sum, { rows, samples, switches }) =>
        sum +
        Math.min(rows, depths) * DEPTH_HEIGHT +
        LINE_HEIGHT +
        (samples && SAMPLES_HEIGHT) +
        (switches && RUNNING_HEIGHT),
      0,
    );
  let depths = FEWEST_DEFAULT_DEPTHS;
  while (depths * DEPTH_HEIGHT < room && height(depths + 1) <= room) depths++;
  return depths;
}

/** The list that a row of one line goes on, and its place at the end of that. */
function placeRow(layout: Layout, row: Omit<RowPlace, 'toggles' | 'top' | 'height'>) {
  const list = row.pinned ? layout.pinned : layout.scrolling;
  return { list, place: { ...row, toggles: row.id, top: bottomOf(list), height: LINE_HEIGHT } };
}

/** Below all processes, since the cores are shared among them. */
function addCores(
  layout: Layout,
  { cores, arrangement }: LayoutInput,
  matches: (label: string) => boolean,
): void {
  const add = (kind: 'cores' | 'core', id: Id, label: string) => {
    const collapsed = arrangement.collapsed.includes(id);
    const pinned = kind === 'core' && arrangement.pinned.includes(id);
    const owner = kind === 'core' ? CORES_ID : 0;
    const { list, place } = placeRow(layout, { id, label, owner, collapsed, pinned });
    list.push({ ...place, kind });
  };
  const all = withMoves(cores, arrangement.moves);
  if (all.some(({ label }) => matches(label))) add('cores', CORES_ID, 'Cores');
  const isOpen = !arrangement.collapsed.includes(CORES_ID);
  for (const { id, label } of all)
    if ((isOpen && matches(label)) || arrangement.pinned.includes(id)) add('core', id, label);
}

export function layOut(input: LayoutInput): Layout {
  const { contents, arrangement, labelOf } = input;
  const layout: Layout = { pinned: [], scrolling: [] };
  const [collapsedIds, pinnedIds] = [new Set(arrangement.collapsed), new Set(arrangement.pinned)];
  const chosenDepths = new Map(arrangement.depths);
  const matchesLabel = matcherOf(arrangement.filter);
  const matches = (subject: Subject | Process) =>
    !arrangement.filter || matchesLabel(labelOf(subject));

  const isRank = (subject: Subject | Process) => 'pid' in subject && subject.rank !== null;
  const crowded = contents.processes.filter(isRank).length > MOST_OPEN_RANKS;
  const isCollapsed = (subject: Subject | Process) =>
    collapsedIds.has(subject.id) !== (crowded && isRank(subject));

  const tracks = inDefaultOrder(contents.tracks);
  const usualDepths = defaultDepths(tracks.filter(matches), input.room);

  function trackParts(
    track: Track,
    collapsed: boolean,
    fewest = 1,
  ): TrackParts & { height: number } {
    const wanted = collapsed ? fewest : (chosenDepths.get(track.id) ?? usualDepths);
    const depths = clamp(wanted, 1, Math.max(track.rows, 1));
    const kinds = collapsed ? [] : (input.lockRows.get(track.id) ?? []);
    const locks = kinds.slice(0, MOST_LOCK_ROWS);
    const moreLocks = kinds.length - locks.length;
    const samplesTop = track.marks > 0 && !collapsed ? MARKS_HEIGHT : PADDING;
    const showsStrips = !collapsed || track.rows === 0;
    const runningTop = samplesTop + (showsStrips && track.samples > 0 ? SAMPLES_HEIGHT : 0);
    const zonesTop = runningTop + (showsStrips && track.switches > 0 ? RUNNING_HEIGHT : 0);
    const peek = depths < track.rows && !collapsed ? PEEK_HEIGHT : 0;
    const locksTop =
      track.rows > 0
        ? zonesTop + depths * DEPTH_HEIGHT + peek
        : Math.max(zonesTop, samplesTop + DEPTH_HEIGHT);
    const height = locksTop + (locks.length + Math.sign(moreLocks)) * LOCK_HEIGHT + PADDING;
    return {
      kind: 'track',
      track,
      depths,
      locks,
      moreLocks,
      samplesTop,
      runningTop,
      zonesTop,
      locksTop,
      height,
    };
  }

  function add(subject: Subject | Process): void {
    const { id } = subject;
    const [collapsed, pinned] = [isCollapsed(subject), pinnedIds.has(id) && !('pid' in subject)];
    const owner = 'pid' in subject ? 0 : subject.process;
    // Every rank has the same names, and a pinned row is not under its rank's heading.
    const rank = pinned
      ? (contents.processes.find((process) => process.id === owner)?.rank ?? null)
      : null;
    const label = rank === null ? labelOf(subject) : `rank ${rank} · ${labelOf(subject)}`;
    const { list, place } = placeRow(layout, { id, label, owner, collapsed, pinned });
    if ('pid' in subject) list.push({ ...place, kind: 'process', process: subject });
    else if ('rows' in subject) list.push(Object.assign(place, trackParts(subject, collapsed)));
    else if ('first' in subject) list.push({ ...place, kind: 'frames', set: subject });
    else {
      const height = collapsed ? LINE_HEIGHT : SERIES_HEIGHT;
      list.push({ ...place, height, kind: 'series', series: subject });
    }
  }

  function addFolded(process: Process, track: Track): void {
    const parts = trackParts(track, true, FOLDED_DEPTHS);
    const place = { id: track.id, label: labelOf(process), toggles: process.id, owner: process.id };
    const top = bottomOf(layout.scrolling);
    layout.scrolling.push({ ...place, ...parts, top, collapsed: true, pinned: false });
  }

  const otherSets = contents.frame_sets.filter(({ id }) => id !== input.frameSet);
  const series = [...contents.series].sort((a, b) => b.kind.localeCompare(a.kind));
  const members = groupBy([...tracks, ...otherSets, ...series], ({ process }) => process);
  const grouped = contents.processes.length > 1;
  const processes = [...contents.processes].sort((a, b) => (a.rank ?? -1) - (b.rank ?? -1));
  for (const process of withMoves(processes, arrangement.moves)) {
    const all = withMoves(members.get(process.id) ?? [], arrangement.moves);
    const shown = grouped && matches(process) ? all : all.filter(matches);
    const closed = grouped && isCollapsed(process);
    const face = closed && isRank(process) && shown.find((member) => 'rows' in member);
    if (face) addFolded(process, face);
    else if (grouped && shown.length > 0) add(process);
    const open = new Set(closed ? [] : shown);
    for (const member of all) if (open.has(member) || pinnedIds.has(member.id)) add(member);
  }
  addCores(layout, input, matchesLabel);
  return layout;
}
