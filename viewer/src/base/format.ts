/** Numbers as people read them. */
import type { Ns, Site } from '../api/common';
import type { ValueFormat } from '../api/trace';

export const SECOND = 1e9;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 6 });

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

export function formatValue(value: number, format: ValueFormat): string {
  const plain = Number.isSafeInteger(value) ? formatCount(value) : precise.format(value);
  switch (format) {
    case 'number':
      return Math.abs(value) >= 1e16 ? value.toExponential(5) : plain;
    case 'bytes':
      return formatBytes(value);
    case 'percent':
      return `${plain} %`;
    case 'watts':
      return `${plain} W`;
    case 'nanoseconds':
      return formatDuration(value);
  }
}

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

const SEVERITIES = ['trace', 'debug', 'info', 'warning', 'error', 'fatal'];

export const severityName = (severity: number): string => SEVERITIES[severity] ?? 'instant';
