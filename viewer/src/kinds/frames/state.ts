/** The set of frames on show, their budgets, and going to a frame. */
import { batch, computed } from '@preact/signals';
import type { Id, Ns } from '../../api/common';
import { SECOND } from '../../base/format';
import { get } from '../../net/client';
import { enqueue, goToRange, visitRange } from '../../state/actions';
import { notify } from '../../state/overlays';
import { currentRange, pointedRange, rangeNumber } from '../../state/selection';
import { isPositive, setting } from '../../state/settings';
import { contents } from '../../state/trace';
import { keepInUrl, NATURAL, readNumbers, urlSignal } from '../../state/url';
import { destination } from '../../state/view';
import type { Frame, FrameSet } from './api';

const chosenFrameSet = urlSignal('set', NATURAL);
keepInUrl(rangeNumber, 'frame', {
  read: (text) => readNumbers(text)[0] ?? null,
  write: (number) => number?.toString(),
});

export const frameSets = computed(() => contents.value.frame_sets ?? []);

/** The chosen set, or else the main one, or else the busiest. */
export const frameSet = computed(() => {
  const sets = frameSets.value;
  return (
    sets.find(({ id }) => id === chosenFrameSet.value) ??
    sets.find(({ name }) => name === '') ??
    [...sets].sort((a, b) => b.count - a.count)[0] ??
    null
  );
});

export const frameSetId = computed(() => frameSet.value?.id ?? 0);

export const frameSetLabel = (set: FrameSet): string => set.name || 'Frames';

/** Just under 144, 60 and 30, so that a program locked to one of those stays within it. */
const DEFAULT_RATES = [143, 59, 29];

export const readRates = (stored: unknown): number[] =>
  Array.isArray(stored) && stored.length === 3 && stored.every(isPositive)
    ? stored.toSorted((a, b) => b - a)
    : DEFAULT_RATES;

/** Frames a second, falling. The middle one is the budget that statistics go by. */
export const rates = setting('rates', readRates);

/** The three limits on a frame's time, rising. */
export const budgets = computed(() => rates.value.map((rate) => Math.ceil(SECOND / rate)));
export const mainBudget = computed(() => budgets.value[1] ?? 0);

/** How many budgets a frame exceeds, from 0 to 3. */
export const budgetLevel = (duration: Ns): number =>
  budgets.value.filter((budget) => duration > budget).length;

export function chooseFrameSet(id: Id): void {
  if (id === frameSetId.value) return;
  batch(() => {
    chosenFrameSet.value = id;
    rangeNumber.value = null;
  });
}

export const goToFrame = (frame: Frame): void => goToRange(frame, frame.number);

export const visitFrame = (frame: Frame): void => visitRange(frame, frame.number);

/** From the selected frame while that is in view; otherwise the frame in the middle. */
function frameAfter(step: 'next' | 'previous') {
  const [set, number] = [frameSetId.value, rangeNumber.value];
  const [window, range] = [destination.value, currentRange.value];
  const inView = range && window.shareOf(range.end) > 0 && window.shareOf(range.begin) < 1;
  return get(
    'frame',
    inView && number !== null
      ? { set, pick: step, value: number }
      : { set, pick: 'time', value: window.timeAt(0.5) },
  );
}

export async function stepFrame(step: 'next' | 'previous'): Promise<void> {
  if (!frameSetId.value) return;
  await enqueue(
    () => frameAfter(step),
    ({ frame }) => {
      if (!frame) notify(`This is the ${step === 'next' ? 'last' : 'first'} frame.`);
      else if (pointedRange.value) visitFrame(frame);
      else goToFrame(frame);
    },
  );
}

export async function goToWorstFrame(): Promise<void> {
  const set = frameSetId.value;
  if (!set) return;
  await enqueue(
    () => get('frames/statistics', { set, budget_ns: mainBudget.value, limit: 1 }),
    ({ worst }) => {
      if (worst[0]) goToFrame(worst[0]);
      else notify('There is no frame besides the start-up.');
    },
  );
}
