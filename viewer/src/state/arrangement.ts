/** How the user has arranged the timeline's rows. Rows are known by their definitions' ids. */
import { signal } from '@preact/signals';
import type { Id } from '../api/common';
import { IDS, NATURAL, PAIRS, TEXT, urlSignal } from './url';

export const arrangement = {
  filter: urlSignal('filter', TEXT, 'arrangement'),
  /** Of a process that starts folded, this says the opposite: it was opened. */
  collapsed: urlSignal('collapse', IDS, 'arrangement'),
  pinned: urlSignal('pin', IDS, 'arrangement'),
  /** Applied in turn: the first takes the place of the second. */
  moves: urlSignal('move', PAIRS, 'arrangement'),
  /** How many depths of a track to show, where the user has said. */
  depths: urlSignal('depth', PAIRS, 'arrangement'),
};

export const scrollTop = urlSignal('scroll', NATURAL, 'view');
export const pinnedScrollTop = signal(0);
/** A row that is to be scrolled into view. The timeline does so, and clears this. */
export const rowToReveal = signal<{ id: Id; depth: number } | null>(null);

/** For a track or a process. */
export function goToRow(id: Id, depth = 0): void {
  rowToReveal.value = { id, depth };
}

export function toggleRow(list: 'collapsed' | 'pinned', id: Id): void {
  const ids = arrangement[list].value;
  arrangement[list].value = ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
}

export function togglePin(id: Id): void {
  toggleRow('pinned', id);
  if (arrangement.pinned.value.includes(id)) goToRow(id);
}

export function moveRow(id: Id, place: Id): void {
  arrangement.moves.value = [...arrangement.moves.value, [id, place]];
}

/** Null goes back to the default. */
export function showDepths(id: Id, count: number | null): void {
  const others = arrangement.depths.value.filter(([track]) => track !== id);
  arrangement.depths.value = count === null ? others : [...others, [id, count]];
}

/** A filter is parts of names, in any case, separated by commas. An empty one lets all through. */
export function matcherOf(filter: string): (label: string) => boolean {
  const terms = filter.toLowerCase().split(',');
  const words = terms.map((term) => term.trim()).filter(Boolean);
  return (label) => words.length === 0 || words.some((word) => label.toLowerCase().includes(word));
}
