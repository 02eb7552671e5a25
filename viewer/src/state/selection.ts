/** What is selected, and what the panels are limited to. */
import { computed, signal } from '@preact/signals';
import type { Ns, Scope, TrackSpan } from '../api/common';
import type { StackId } from '../api/stacks';
import { isReport } from '../net/kept/parts';
import { generation } from './trace';
import { FLAG, NATURAL, RANGE, TEXT, urlSignal } from './url';

export const selectedSpan = signal<TrackSpan | null>(null);
export const selectedRange = urlSignal('range', RANGE);
/** A stretch that a panel points out, where selecting it would change what the panel shows. */
export const pointedRange = urlSignal('point', RANGE);
/** The stretch that was gone to last. */
export const currentRange = computed(() => pointedRange.value ?? selectedRange.value);
/** Its number, if that stretch is one of a numbered series. */
export const rangeNumber = signal<number | null>(null);
/** A moment that a panel points out on the timeline. */
export const pointedTime = signal<Ns | null>(null);

/** A stack with what it belongs to. */
export interface ShownStack {
  title: string;
  facts: [name: string, value: string][];
  stack: StackId;
}

export const shownStack = signal<ShownStack | null>(null);

// It gives way to whatever is selected next.
for (const selected of [selectedSpan, selectedRange, generation])
  selected.subscribe(() => (shownStack.value = null));

export const limitToRange = urlSignal('limit', FLAG);
export const limitToTrack = urlSignal('thread', NATURAL);
/** The path of the trace that this one is compared with. */
export const compareBase = urlSignal('base', TEXT, 'lasting');

export const timeScope = computed((): Pick<Scope, 'from' | 'to'> => {
  const limit = limitToRange.value && !isReport ? selectedRange.value : null;
  return limit ? { from: limit.begin, to: limit.end } : {};
});

export const scope = computed((): Scope => ({
  ...timeScope.value,
  track: limitToTrack.value || undefined,
}));

export const isLimited = computed(() => scope.value.from !== undefined || limitToTrack.value > 0);
