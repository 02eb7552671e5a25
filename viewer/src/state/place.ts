/** The state that a URL holds, and its text. Anything unreadable in the text is passed over. */
import type { Id, ZonePlace } from '../api/common';
import { type Range, TimeWindow } from '../base/time-window';
import type { Arrangement } from './arrangement';
import { PANELS, type PanelName, SAMPLE_VIEWS, type SampleView } from './selection';

export interface Place {
  window: TimeWindow | null;
  follow: boolean;
  scroll: number;
  zone: ZonePlace | null;
  range: Range | null;
  pointedRange: Range | null;
  frameSet: Id;
  frame: number | null;
  panel: PanelName | null;
  limitToRange: boolean;
  track: Id;
  site: Id;
  name: string;
  base: string;
  sampleView: SampleView;
  sampledSite: Id;
  arrangement: Arrangement;
}

export function encodePlace(place: Place): string {
  const { window, zone, range, pointedRange, arrangement } = place;
  const round = (value: number) => Number(value.toFixed(3));
  const fields = {
    view: window && [window.start, round(window.fraction), round(window.span)].join(),
    follow: window && place.follow && 1,
    scroll: Math.round(place.scroll),
    zone: zone && [zone.track, zone.depth, zone.begin, zone.end].join(),
    range: range && [range.begin, range.end].join(),
    point: pointedRange && [pointedRange.begin, pointedRange.end].join(),
    set: place.frameSet,
    frame: place.frame?.toString(),
    panel: place.panel !== 'statistics' && (place.panel ?? 'none'),
    limit: place.limitToRange && 1,
    thread: place.track,
    find: place.site,
    name: place.name,
    base: place.base,
    samples: place.sampleView !== 'functions' && place.sampleView,
    inside: place.sampledSite,
    filter: arrangement.filter,
    collapse: arrangement.collapsed.join(),
    pin: arrangement.pinned.join(),
    move: arrangement.moves.join(),
    depth: arrangement.depths.join(),
  };
  return Object.entries(fields)
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}=${encodeURIComponent(String(value)).replaceAll('%2C', ',')}`)
    .join('&');
}

export function decodePlace(text: string): Place {
  const fields = new URLSearchParams(text);
  const numbers = (key: string, valid = Number.isSafeInteger) => {
    const values = (fields.get(key) || 'none').split(',').map(Number);
    return values.every(valid) ? values : [];
  };
  const natural = (key: string) => Math.max(numbers(key)[0] ?? 0, 0);
  const pairs = (key: string) =>
    numbers(key).flatMap((first, i, all): [number, number][] => {
      const second = all[i + 1];
      return i % 2 === 0 && second !== undefined ? [[first, second]] : [];
    });
  const ordered = (begin?: number, end?: number) =>
    begin !== undefined && end !== undefined && begin <= end ? { begin, end } : null;

  const inRange = (value: unknown) => Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER;
  const [start = 0, fraction = 0, span = 0] = numbers('view', inRange);
  const [track = 0, depth = 0, zoneBegin, zoneEnd] = numbers('zone');
  const zoneRange = ordered(zoneBegin, zoneEnd);
  const panel = fields.get('panel') ?? '';
  const samples = fields.get('samples') ?? '';
  const window = span >= 1 ? new TimeWindow(Math.floor(start), fraction, span) : null;
  return {
    window,
    follow: !window || fields.has('follow'),
    scroll: natural('scroll'),
    zone: zoneRange && track > 0 && depth >= 0 ? { track, depth, ...zoneRange } : null,
    range: ordered(...numbers('range')),
    pointedRange: ordered(...numbers('point')),
    frameSet: natural('set'),
    frame: numbers('frame')[0] ?? null,
    panel:
      panel === 'none' ? null : Object.hasOwn(PANELS, panel) ? (panel as PanelName) : 'statistics',
    limitToRange: fields.has('limit'),
    track: natural('thread'),
    site: natural('find'),
    name: fields.get('name') ?? '',
    base: fields.get('base') ?? '',
    sampleView: Object.hasOwn(SAMPLE_VIEWS, samples) ? (samples as SampleView) : 'functions',
    sampledSite: natural('inside'),
    arrangement: {
      filter: fields.get('filter') ?? '',
      collapsed: numbers('collapse'),
      pinned: numbers('pin'),
      moves: pairs('move'),
      depths: pairs('depth'),
    },
  };
}
