/** Numbers as people read them. */
import type { Ns, Site, ValueFormat } from '../api/common';
import { clamp } from './numbers';

export const SECOND = 1e9;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const unrounded = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 21 });

const pad = (value: number, digits: number) => String(value).padStart(digits, '0');

function threeDigits(value: number): string {
  return value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

export const formatCount = (count: number): string => grouped.format(count);

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(ns: number): string {
  if (ns < 0) return `−${formatDuration(-ns)}`;
  if (ns < 999.5) return `${ns < 99.95 ? Number(ns.toFixed(1)) : Math.round(ns)} ns`;
  if (ns < 999.5e3) return `${threeDigits(ns / 1e3)} µs`;
  if (ns < 999.5e6) return `${threeDigits(ns / 1e6)} ms`;
  if (ns < 59.95 * SECOND) return `${threeDigits(ns / SECOND)} s`;
  const seconds = Math.round(ns / SECOND);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(ns / MINUTE);
  if (minutes < 1440) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  const hours = Math.round(ns / HOUR);
  return `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

export function formatDifference(ns: number): string {
  return (ns > 0 ? '+' : '') + formatDuration(ns);
}

/** A moment since the start, cut to `decimals` places of a second: "2:05.120 450". */
export function formatTime(time: Ns, decimals = 9): string {
  if (time < 0) return `−${formatTime(-time, decimals)}`;
  const fraction = time % SECOND;
  const seconds = (time - fraction) / SECOND;
  const digits = pad(fraction, 9).slice(0, decimals);
  const tail = digits && `.${digits.replace(/(\d{3})(?=\d)/g, '$1 ')}`;
  if (seconds < 60) return `${seconds}${tail} s`;
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  const end = pad(seconds % 60, 2) + tail;
  if (hours === 0) return `${minutes}:${end}`;
  const days = hours >= 24 ? `${Math.floor(hours / 24)}d ` : '';
  return `${days}${hours % 24}:${pad(minutes % 60, 2)}:${end}`;
}

const NS_PER_UNIT = new Map([
  ['ns', 1],
  ['us', 1e3],
  ['µs', 1e3],
  ['ms', 1e6],
  ['s', SECOND],
]);

/** Reads "3us" or "1.5 ms". Null for anything else. */
export function parseDuration(text: string): Ns | null {
  const [, number, unit] = /^\s*(\d+\.?\d*|\.\d+)\s*(\S+)\s*$/.exec(text) ?? [];
  const ns = Math.round(Number(number) * (NS_PER_UNIT.get(unit ?? '') ?? NaN));
  return Number.isSafeInteger(ns) ? ns : null;
}

export function formatBytes(bytes: number): string {
  if (bytes < 0) return `−${formatBytes(-bytes)}`;
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  const units = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), units.length);
  return `${threeDigits(bytes / 1024 ** power)} ${units[power - 1] ?? ''}`;
}

export function formatShare(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)} %`;
}

export const formatRate = (frameNs: Ns): string =>
  frameNs > 0 ? `${formatCount(SECOND / frameNs)} fps` : '–';

/** Every digit that tells it from its neighbours; but not those that a float gains as a double. */
function formatNumber(value: number): string {
  const cut = (digits: number) => Number(value.toPrecision(digits));
  const widened = cut(15) !== value && !Number.isInteger(value);
  const float = widened ? [6, 7, 8, 9].map(cut).find((near) => Math.fround(near) === value) : value;
  const [shown, size] = [float ?? value, Math.abs(value)];
  return size >= 1e16 || (size > 0 && size < 1e-6)
    ? shown.toExponential()
    : unrounded.format(shown);
}

const UNITS = { number: '', bytes: ' B', percent: ' %', watts: ' W', nanoseconds: ' ns' };
const SCALED: Partial<Record<ValueFormat, (value: number) => string>> = {
  bytes: formatBytes,
  nanoseconds: formatDuration,
};

const formatExactly = (value: number, format: ValueFormat): string =>
  formatNumber(value) + UNITS[format];

/** In a larger unit too, where there is one: "1.50 KiB (1,536 B)". */
export function formatValue(value: number, format: ValueFormat): string {
  const [exact, scaled] = [formatExactly(value, format), SCALED[format]?.(value)];
  return scaled && Math.abs(value) >= 1024 ? `${scaled} (${exact})` : exact;
}

/** A value on a scale, as short as it can be and still differ from one that is `step` away. */
export function formatOnScale(value: number, step: number, format: ValueFormat): string {
  const magnitude = (of: number) => Math.floor(Math.log10(Math.abs(of)));
  const digits = value && step ? magnitude(value) - magnitude(step) + 1 : 0;
  const scaled = SCALED[format];
  // Their three digits tell apart what differs by more than a hundredth.
  if (scaled && (step === 0 || 90 * step >= Math.abs(value))) return scaled(value);
  const kept = clamp(Math.max(digits + 2, magnitude(value) + 1), 6, 17);
  return formatExactly(Number(value.toPrecision(kept)), format);
}

/** "8.00 ms to 8.18 ms". */
export const formatDurations = (from: Ns, to: Ns): string =>
  [from, to].map((ns) => formatOnScale(ns, to - from, 'nanoseconds')).join(' to ');

export function formatDate(unixMs: number): string {
  const date = new Date(unixMs);
  const day = `${date.getFullYear()}-${pad(date.getMonth() + 1, 2)}-${pad(date.getDate(), 2)}`;
  return `${day} ${pad(date.getHours(), 2)}:${pad(date.getMinutes(), 2)}`;
}

export const baseName = (path: string): string => path.replace(/^.*[/\\](?=.)/s, '');

type SourcePlace = Pick<Site, 'file' | 'line'>;

export const fullLocation = ({ file, line }: SourcePlace): string =>
  line > 0 ? `${file}:${line}` : file;

export const shortLocation = (place: SourcePlace): string => baseName(fullLocation(place));

/** With its place, if that is what tells it from another. */
export const siteLabel = (site: Site): string =>
  site.shares_name ? `${site.name} (${shortLocation(site)})` : site.name;

export const countIfAny = (count: number) => count > 0 && formatCount(count);
