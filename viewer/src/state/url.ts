/** Signals that the URL's fragment holds. Anything unreadable in it is passed over. */
import { batch, type Signal, signal } from '@preact/signals';
import type { Id } from '../api/common';
import type { Range } from '../base/time-window';

interface Codec<Value> {
  /** `text` is null if the URL lacks the field, which gives the first value. */
  read: (text: string | null, all: URLSearchParams) => Value;
  /** What is false, empty or 0 is left out. */
  write: (value: Value) => string | number | false | null | undefined;
}

/**
 * - selection: each change is a step in the browser's history
 * - lasting: the same, and it outlasts the trace, as ids and times do not
 * - view: it changes with every gesture
 * - arrangement: it travels with a link, and Back leaves it alone
 */
export type Role = 'selection' | 'lasting' | 'view' | 'arrangement';

const fields: { role: Role; encode: () => string; decode: (all: URLSearchParams) => void }[] = [];

/** For a signal that the core has, and a kind names. */
export function keepInUrl<Value>(
  held: Signal<Value>,
  key: string,
  codec: Codec<Value>,
  role: Role = 'selection',
) {
  fields.push({
    role,
    encode() {
      const text = codec.write(held.value);
      return text ? `${key}=${encodeURIComponent(text).replaceAll('%2C', ',')}` : '';
    },
    decode: (all) => (held.value = codec.read(all.get(key), all)),
  });
  return held;
}

export const urlSignal = <Value>(key: string, codec: Codec<Value>, role?: Role) =>
  keepInUrl(signal(codec.read(null, new URLSearchParams())), key, codec, role);

/** With `roles`, both keep to the fields that have one of them. */
const fieldsFor = (roles?: Role[]) => fields.filter(({ role }) => roles?.includes(role) ?? true);

export function encodeFragment(roles?: Role[]): string {
  return fieldsFor(roles)
    .flatMap((field) => field.encode() || [])
    .join('&');
}

export function decodeFragment(text: string, roles?: Role[]): void {
  const all = new URLSearchParams(text);
  batch(() => fieldsFor(roles).forEach((field) => field.decode(all)));
}

export function readNumbers(text: string | null, valid = Number.isSafeInteger): number[] {
  const values = (text || 'none').split(',').map(Number);
  return values.every(valid) ? values : [];
}

export const rangeOf = (begin?: number, end?: number): Range | null =>
  begin !== undefined && end !== undefined && begin <= end ? { begin, end } : null;

export const TEXT: Codec<string> = { read: (text) => text ?? '', write: (text) => text };
export const FLAG: Codec<boolean> = { read: (text) => text !== null, write: (on) => on && 1 };
export const IDS: Codec<Id[]> = { read: (text) => readNumbers(text), write: String };

export const NATURAL: Codec<number> = {
  read: (text) => Math.max(readNumbers(text)[0] ?? 0, 0),
  write: Math.round,
};

export const RANGE: Codec<Range | null> = {
  read: (text) => rangeOf(...readNumbers(text)),
  write: (range) => range && `${range.begin},${range.end}`,
};

export const PAIRS: Codec<[number, number][]> = {
  read: (text) =>
    readNumbers(text).flatMap((first, i, all): [number, number][] => {
      const second = all[i + 1];
      return i % 2 === 0 && second !== undefined ? [[first, second]] : [];
    }),
  write: String,
};
