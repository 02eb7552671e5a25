/** What is selected, and what the panels are looking at. */
import { computed, signal } from '@preact/signals';
import type { Id, Ns, Scope, Site, ZonePlace } from '../api/common';
import type { ZoneQuery } from '../api/zones';
import type { Range } from '../base/time-window';
import { contents } from './trace';

export const PANELS = {
  statistics: 'Statistics',
  tree: 'Call tree',
  flame: 'Flame graph',
  samples: 'Samples',
  find: 'Find zone',
  frames: 'Frames',
  messages: 'Messages',
  locks: 'Locks',
  memory: 'Memory',
  imbalance: 'Imbalance',
  sites: 'Sites',
  compare: 'Compare',
  sql: 'SQL',
  bookmarks: 'Bookmarks',
  info: 'Info',
} as const;

export type PanelName = keyof typeof PANELS;

export interface Highlight {
  site: Id;
  /** Only the zones that are shown under this name. */
  name?: string;
  /** Only the direct children of this zone. */
  inside?: ZonePlace;
}

const POINT_DELAY_MS = 250;

export const zone = signal<ZonePlace | null>(null);
export const range = signal<Range | null>(null);
/** A frame's number in the current set. */
export const frame = signal<number | null>(null);
export const chosenFrameSet = signal<Id>(0);

export const panel = signal<PanelName | null>('statistics');
export const limitToRange = signal(false);
export const limitToTrack = signal<Id>(0);
export const soughtSite = signal<Id>(0);
/** The run-time name that Find zone keeps to, or empty for all of the site. */
export const soughtName = signal('');
/** Set until the list of Find zone has taken the focus. */
export const foundWantsFocus = signal(false);
export const compareBase = signal('');

export const SAMPLE_VIEWS = {
  functions: 'Functions',
  lines: 'Lines',
  flame: 'Flame graph',
} as const;
export type SampleView = keyof typeof SAMPLE_VIEWS;
export const sampleView = signal<SampleView>('functions');
/** The site whose zones the samples must lie in, or 0. */
export const sampledSite = signal<Id>(0);

/** Zones that stand out while the pointer or the focus is on something that names them. */
const pointedAt = signal<Highlight | null>(null);
/** A moment that a panel points out on the timeline. */
export const pointedTime = signal<Ns | null>(null);
/** A stretch that a panel points out, where selecting it would change what the panel shows. */
export const pointedRange = signal<Range | null>(null);
/** The stretch that was gone to last. With a `frame`, it is that frame's. */
export const currentRange = computed(() => pointedRange.value ?? range.value);

let pointTimer: ReturnType<typeof setTimeout> | undefined;

/** A pointer that only passes over a list, or from line to line, must not make the timeline blink. */
export function pointAt(target: Highlight | null): void {
  clearTimeout(pointTimer);
  const delay = pointedAt.peek() ? (target ? 0 : 40) : POINT_DELAY_MS;
  pointTimer = setTimeout(() => (pointedAt.value = target), delay);
}

// What the pointer was on may have gone with its panel.
panel.subscribe(() => pointAt(null));

export const sought = computed(() =>
  soughtSite.value ? { site: soughtSite.value, name: soughtName.value || undefined } : null,
);

export const highlight = computed(
  (): Highlight | null => pointedAt.value ?? (panel.value === 'find' ? sought.value : null),
);

/** The zones that a row of a list stands for. */
export const zonesOf = ({
  id,
  name,
  by_name,
}: Pick<Site, 'id' | 'name' | 'by_name'>): Highlight => ({
  site: id,
  name: by_name && name,
});

/** The chosen set, or else the main one, or else the busiest. */
export const frameSet = computed(() => {
  const sets = contents.value.frame_sets;
  return (
    sets.find(({ id }) => id === chosenFrameSet.value) ??
    sets.find(({ name }) => name === '') ??
    [...sets].sort((a, b) => b.count - a.count)[0] ??
    null
  );
});

export const frameSetId = computed(() => frameSet.value?.id ?? 0);

export const timeScope = computed((): Pick<Scope, 'from' | 'to'> => {
  const limit = limitToRange.value ? range.value : null;
  return limit ? { from: limit.begin, to: limit.end } : {};
});

export const scope = computed((): Scope => ({
  ...timeScope.value,
  track: limitToTrack.value || undefined,
}));

export const isLimited = computed(() => scope.value.from !== undefined || limitToTrack.value > 0);

/** The middle tells a zone from neighbours that touch it. */
export const zoneQuery = ({ track, depth, begin, end }: ZonePlace): ZoneQuery => ({
  track,
  depth,
  at: begin + Math.floor((end - begin) / 2),
});
