/** Going places: what buttons, keys, lists and canvases all do. */
import { batch } from '@preact/signals';
import type { Id, Ns, TrackSpan } from '../api/common';
import { formatTime } from '../base/format';
import type { Range } from '../base/time-window';
import { goToRow } from './arrangement';
import { attempt } from './overlays';
import {
  currentRange,
  limitToRange,
  pointedRange,
  pointedTime,
  rangeNumber,
  selectedRange,
  selectedSpan,
  type ShownStack,
  shownStack,
} from './selection';
import { showDetails, toggleDetails } from './settings';
import { trackName } from './trace';
import { reveal, zoomTo } from './view';

export function goToSpan({ track, depth, begin, end }: TrackSpan): void {
  reveal({ begin, end });
  batch(() => {
    selectedSpan.value = { track, depth, begin, end };
    goToRow(track, depth);
  });
}

export function goToMoment(time: Ns, track: Id): void {
  reveal({ begin: time, end: time });
  batch(() => {
    pointedTime.value = time;
    goToRow(track);
  });
}

export function selectRange(range: Range | null, number: number | null = null): void {
  batch(() => {
    selectedRange.value = range && { begin: range.begin, end: range.end };
    pointedRange.value = null;
    rangeNumber.value = number;
    if (number !== null) selectedSpan.value = null;
  });
}

export function goToRange(range: Range, number: number | null = null): void {
  zoomTo(range);
  selectRange(range, number);
}

/** For a row of a list. While panels are limited to the selection, that stays as it is. */
export function visitRange({ begin, end }: Range, number: number | null = null): void {
  zoomTo({ begin, end });
  if (!limitToRange.value) selectRange({ begin, end }, number);
  else
    batch(() => {
      pointedRange.value = { begin, end };
      rangeNumber.value = number;
      selectedSpan.value = null;
    });
}

/** Drops what was pointed out, or else the selected range. */
export function leaveRange(): void {
  selectRange(pointedRange.value && selectedRange.value);
}

/** Also if the details were hidden. */
export function showStack(stack: ShownStack): void {
  shownStack.value = stack;
  if (!showDetails.value) toggleDetails();
}

/** Goes to a moment, and shows its stack. */
export function goToStack(time: Ns, track: Id, { title, facts, stack }: ShownStack): void {
  goToMoment(time, track);
  showStack({
    title,
    facts: [['At', formatTime(time)], ['Thread', trackName(track)], ...facts],
    stack,
  });
}

export function zoomToSelection(): void {
  const target = selectedSpan.value ?? currentRange.value;
  if (target) zoomTo(target);
}

let last: Promise<unknown> = Promise.resolve();
let round = 0;

/** For what starts where the action before ends: once that is done, asks and acts on the reply. */
export function enqueue<Reply>(ask: () => Reply, act?: (reply: Awaited<Reply>) => void) {
  const own = round;
  const turn = last.then(async () => {
    if (own !== round) return;
    const reply = await ask();
    if (own === round) act?.(reply);
  });
  last = turn.catch(clearQueue);
  return turn;
}

/** For when the user has gone elsewhere. */
export function clearQueue(): void {
  round++;
  last = Promise.resolve();
}

/** For what depends on where the actions before it lead. */
export const afterSteps = (action: () => void) => () => attempt(enqueue(action));
