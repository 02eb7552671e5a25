/** The zones that are searched for or pointed at, and stepping from one zone to another. */
import { batch, computed, signal } from '@preact/signals';
import type { Id, Site, TrackSpan } from '../../api/common';
import { get } from '../../net/client';
import { isReport } from '../../net/kept/parts';
import { panel } from '../../plugin/kind';
import { enqueue, goToSpan } from '../../state/actions';
import { notify } from '../../state/overlays';
import { selectedSpan } from '../../state/selection';
import { contents, summary } from '../../state/trace';
import { keepInUrl, NATURAL, rangeOf, readNumbers, TEXT, urlSignal } from '../../state/url';
import type { ZoneQuery, ZoneStep } from './api';

export interface Highlight {
  site: Id;
  /** Only the zones that are shown under this name. */
  name?: string;
  /** Only the direct children of this zone. */
  inside?: TrackSpan;
}

const POINT_DELAY_MS = 250;

export const hasZones = computed(() => contents.value.tracks.some(({ rows }) => rows > 0));
export const hasUnfinishedZones = computed(() => (summary.value?.unfinished_zones ?? 0) > 0);

keepInUrl(selectedSpan, 'zone', {
  read(text) {
    const [track = 0, depth = 0, begin, end] = readNumbers(text);
    const range = rangeOf(begin, end);
    return range && track > 0 && depth >= 0 ? { track, depth, ...range } : null;
  },
  write: (span) => span && [span.track, span.depth, span.begin, span.end].join(),
});

export const searchedSite = urlSignal('find', NATURAL);
/** The run-time name that Find zone keeps to, or empty for all of the site. */
const searchedName = urlSignal('name', TEXT);
/** Set until the list of Find zone has taken the focus. */
export const foundWantsFocus = signal(false);
/** Zones that stand out while the pointer or the focus is on something that names them. */
const pointedAt = signal<Highlight | null>(null);

let pointTimer: ReturnType<typeof setTimeout> | undefined;

/** A pointer that only passes over a list, or from line to line, must not make the timeline blink. */
function pointAt(target: Highlight | null): void {
  clearTimeout(pointTimer);
  const delay = pointedAt.peek() ? (target ? 0 : 40) : POINT_DELAY_MS;
  pointTimer = setTimeout(() => (pointedAt.value = target), delay);
}

// What the pointer was on may have gone with its panel.
panel.subscribe(() => pointAt(null));

export const pointingAt = (target: Highlight | null) => (here: boolean) =>
  pointAt(here ? target : null);

export function pointAtSite(row: { site: Site | null } | null): void {
  pointAt(row?.site?.id ? zonesOf(row.site) : null);
}

export const searched = computed(() =>
  searchedSite.value ? { site: searchedSite.value, name: searchedName.value || undefined } : null,
);

export const highlight = computed(
  (): Highlight | null =>
    pointedAt.value ?? (isReport || panel.value === 'find' ? searched.value : null),
);

/** The zones that a row of a list stands for. */
export const zonesOf = (site: Site): Highlight => ({
  site: site.id,
  name: site.by_name && site.name,
});

/** The middle tells a zone from neighbours that touch it. */
export const zoneQuery = ({ track, depth, begin, end }: TrackSpan): ZoneQuery => ({
  track,
  depth,
  at: begin + Math.floor((end - begin) / 2),
});

export function findZones({ site, name = '' }: Highlight): void {
  batch(() => {
    searchedSite.value = site;
    searchedName.value = name;
    foundWantsFocus.value = true;
    if (!isReport) panel.value = 'find';
  });
}

export const findSite = (site: Site): void => findZones(zonesOf(site));

const NO_STEP = {
  parent: 'This zone has no parent.',
  child: 'This zone has no children.',
  next: 'This is the last zone of its kind.',
  previous: 'This is the first zone of its kind.',
};

async function zoneAfter(step: ZoneStep | 'parent', from: TrackSpan) {
  const query = zoneQuery(from);
  return step === 'parent'
    ? (await get('zone', query)).zone?.parents.at(-1)
    : (await get('zone/step', { ...query, step })).zone;
}

export function stepZone(step: ZoneStep | 'parent'): Promise<void> {
  return enqueue(
    () => selectedSpan.value && zoneAfter(step, selectedSpan.value),
    (found) => {
      if (found) goToSpan(found);
      else if (selectedSpan.value) notify(NO_STEP[step]);
    },
  );
}
