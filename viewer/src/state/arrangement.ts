/** How the user has arranged the timeline's rows. Rows are known by their definitions' ids. */
import { signal } from '@preact/signals';
import type { Id } from '../api/common';

export interface Arrangement {
  filter: string;
  /** Of a process that starts folded, this says the opposite: it was opened. */
  collapsed: Id[];
  pinned: Id[];
  /** Applied in turn: the first takes the place of the second. */
  moves: [Id, Id][];
  /** How many depths of a track to show, where the user has said. */
  depths: [Id, number][];
}

export const UNARRANGED: Arrangement = {
  filter: '',
  collapsed: [],
  pinned: [],
  moves: [],
  depths: [],
};

export const arrangement = signal(UNARRANGED);
export const scrollTop = signal(0);
export const pinnedScrollTop = signal(0);
/** A row that is to be scrolled into view. The timeline does so, and clears this. */
export const rowToReveal = signal<{ id: Id; depth: number } | null>(null);

export function arrange(change: Partial<Arrangement>): void {
  arrangement.value = { ...arrangement.value, ...change };
}

export function toggleRow(list: 'collapsed' | 'pinned', id: Id): void {
  const ids = arrangement.value[list];
  arrange({ [list]: ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id] });
}

export function togglePin(id: Id): void {
  toggleRow('pinned', id);
  if (arrangement.value.pinned.includes(id)) rowToReveal.value = { id, depth: 0 };
}

export function moveRow(id: Id, place: Id): void {
  arrange({ moves: [...arrangement.value.moves, [id, place]] });
}

/** Null goes back to the default. */
export function showDepths(id: Id, count: number | null): void {
  const others = arrangement.value.depths.filter(([track]) => track !== id);
  arrange({ depths: count === null ? others : [...others, [id, count]] });
}

/** A filter is parts of names, in any case, separated by commas. An empty one lets all through. */
export function matcherOf(filter: string): (label: string) => boolean {
  const terms = filter.toLowerCase().split(',');
  const words = terms.map((term) => term.trim()).filter(Boolean);
  return (label) => words.length === 0 || words.some((word) => label.toLowerCase().includes(word));
}
