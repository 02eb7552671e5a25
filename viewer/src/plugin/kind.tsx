/**
 * All that the timeline, the dock, the details and the shell know of a kind of event. A kind fills in
 * what it needs. What has an `order` is sorted by it among that of all kinds; the rest comes in the
 * order of kinds/index.ts. A kind that others build on adds members to `Kind` or `Slots`.
 */
import { computed, signal } from '@preact/signals';
import type { ComponentChild, FunctionComponent } from 'preact';
import type { Id, Scope, TrackSpan } from '../api/common';
import type { LiveStatus } from '../api/live';
import type { Counts, Process, TraceSummary, Track, Warning } from '../api/trace';
import type { Range } from '../base/time-window';
import { type Peer, peerOf } from '../state/trace';
import { urlSignal } from '../state/url';
import type { Scene } from '../tiles/scene';
import type { Fact } from '../widgets/Facts';
import type { Point } from '../widgets/gestures';
import type { Pen } from '../widgets/pen';

export interface Kind {
  panels?: { order: number; name: string; title: string; View: FunctionComponent }[];
  shortcuts?: Shortcut[];
  slots?: { [Name in keyof Slots]?: FunctionComponent<Slots[Name]> };

  strips?: Strip[];
  /** They follow the tracks of their processes. */
  rows?: () => RowSource[];
  /** Rows of no one process, under a heading below all processes. */
  group?: () => { id: Id; label: string; rows: RowSource[] };
  underRuler?: () => RowSource | null;
  /** Across all rows, before and after they are painted. */
  paintUnder?: (pen: Pen, scene: Scene) => void;
  paintOver?: (pen: Pen, scene: Scene) => void;
  /** Over each row of a process. `isFirst` is for the first of those on screen. */
  paintOverRow?: (pen: Pen, scene: Scene, row: Row, isFirst: boolean) => void;
  /** Chooses between what that has drawn at `x`, and what lies `under` it. */
  hitOverRow?: (scene: Scene, row: Row, x: number, under?: Hit) => Hit | undefined;
  peerOf?: (process: Process) => Peer | undefined;

  /** The details of what is selected, if that is the kind's. */
  details?: () => ComponentChild;
  /** When Esc finds nothing else to deselect. */
  deselect?: () => void;
  /** The URL's fragment to start from, if this trace should not open as usual. */
  firstView?: (trace: TraceSummary) => string | false;

  headerFacts?: (trace: TraceSummary) => Fact[];
  liveFacts?: (live: LiveStatus) => Fact[];
  /** For the banner, as in "3 zones". */
  losses?: (trace: TraceSummary) => (string | false)[];
  /** For the Info panel. */
  counts?: { order: number; facts: (counts: Counts) => Fact[] };
}

/** Places on the page, with the props of what goes there. */
export interface Slots {
  tools: object;
  liveControls: { live: LiveStatus };
  liveBanners: object;
  warningLinks: { warnings: Warning[] };
  aboveWorkspace: object;
  aboveTimeline: object;
  /** In a report, in place of a panel's controls for what it is limited to. */
  fixedLimits: object;
  timelineNotes: object;
  /** The details of the trace, or of the selected range. */
  overview: { scope: Scope };
  settings: object;
  timelineSettings: object;
  help: object;
}

export interface Shortcut {
  order: number;
  /** As KeyboardEvent.key has them, in lower case. */
  keys: string[];
  does: string;
  run: (which: number) => void;
}

export const kinds = signal<Kind[]>([]);

export const fromKinds = <Item,>(pick: (kind: Kind) => Item | Item[] | null | undefined): Item[] =>
  kinds.value.flatMap((kind) => pick(kind) ?? []);

peerOf.value = (process) => fromKinds((kind) => kind.peerOf?.(process))[0];

export const inOrder = <Item extends { order: number }>(items: Item[]): Item[] =>
  items.sort((a, b) => a.order - b.order);

export function Slot<Name extends keyof Slots>({ of, ...props }: { of: Name } & Slots[Name]) {
  const parts = fromKinds((kind) => kind.slots?.[of] as FunctionComponent | undefined);
  return (
    <>
      {parts.map((Part) => (
        <Part {...props} />
      ))}
    </>
  );
}

export const panels = computed(() => inOrder(fromKinds((kind) => kind.panels)));

/** The name of the open one, which at first is the first; null while the dock is hidden. */
export const panel = urlSignal<string | null>(
  'panel',
  {
    read(text) {
      const known = panels.value.find(({ name }) => name === text) ?? panels.value[0];
      return known && text !== 'none' ? known.name : null;
    },
    write: (name) => name !== (panels.value[0]?.name ?? null) && (name ?? 'none'),
  },
  'lasting',
);

// The timeline's rows, as kinds fill them. Places are in CSS pixels.

export const DEPTH_HEIGHT = 17;

/** What is drawn at a point. */
export interface Hit extends Range {
  card: ComponentChild;
  /** On a click. By default that deselects. */
  select?: () => void;
  /** To be outlined. */
  span?: TrackSpan;
  /** It stands for several that are too small to draw. */
  merged?: boolean;
  /** It holds until the next one, and so not where the file is cut short. */
  holds?: boolean;
}

/**
 * Where in a track's row: at its top; just above its levels of nested spans; on them; or below them.
 * A collapsed row keeps only its levels, or if it has none what is just above them.
 */
export type StripPlace = 'top' | 'above' | 'levels' | 'below';

/** A part of the row of each track that has such events. */
export interface Strip {
  place: StripPlace;
  has: (track: Track) => boolean;
  /** The user sizes the levels. */
  height?: (track: Track) => number;
  /** How many levels it fills, if that may be more than the zones do. Not in a collapsed row. */
  levels?: (track: Track) => number;
  paint: (pen: Pen, scene: Scene, row: TrackRow, top: number) => void;
  /** `at.y` counts from the strip's top. */
  hit: (scene: Scene, row: TrackRow, at: Point) => Hit | undefined;
  /** Beside it, under the row's name. `top` counts from the row's. */
  Labels?: FunctionComponent<{ row: TrackRow; top: number }>;
}

/** A row that a kind has to itself. */
export interface RowSource {
  id: Id;
  /** The definition that it shows, if `id` is none. */
  shows?: Id;
  label: string;
  /** 0 in a group. */
  process: Id;
  /** Unless it is collapsed. By default one line. */
  height?: number;
  paint: (pen: Pen, scene: Scene, row: RowPlace) => void;
  hit: (scene: Scene, row: RowPlace, x: number) => Hit | undefined;
}

export interface RowPlace {
  id: Id;
  label: string;
  top: number;
  height: number;
  collapsed: boolean;
}

interface Arranged extends RowPlace {
  /** What its arrow opens or closes: itself, or the process that is folded into it. */
  toggles: Id;
  /** The rows with the same owner can change places. 0 for a heading. */
  owner: Id;
  /** The one that it heads or belongs to, or 0. */
  process: Id;
  pinned: boolean;
}

export interface TrackRow extends Arranged {
  type: 'track';
  track: Track;
  levels: number;
  /** How many of those are shown. */
  depths: number;
  /** From the row's top. */
  tops: Record<StripPlace, number>;
}

export type Row =
  TrackRow | (Arranged & ({ type: 'heading'; pid?: number } | { type: 'own'; source: RowSource }));

export const depthTop = (row: TrackRow, depth: number): number =>
  row.top + row.tops.levels + depth * DEPTH_HEIGHT;
