/** What stretch of time is in view, and every way to move it. */
import { batch, computed, signal } from '@preact/signals';
import type { Ns } from '../api/common';
import { SECOND } from '../base/format';
import { type Range, TimeWindow } from '../base/time-window';
import { liveState, traceEnd } from './trace';
import { readNumbers, urlSignal } from './url';

const GLIDE_MS = 200;
const FOLLOW_SPAN = SECOND;
const FOLLOW_PATIENCE_MS = 500;

const inRange = (value: unknown) => Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER;
const round = (value: number) => Number(value.toFixed(3));

function readWindow(text: string | null): TimeWindow | null {
  const [start = 0, fraction = 0, span = 0] = readNumbers(text, inRange);
  return span >= 1 ? new TimeWindow(Math.floor(start), fraction, span) : null;
}

const writeWindow = (window: TimeWindow | null) =>
  window && [window.start, round(window.fraction), round(window.span)].join();

/** Where the user put the view; null until they move it, which means all of the trace. */
export const placed = urlSignal('view', { read: readWindow, write: writeWindow }, 'view');
const wantsToFollow = urlSignal<boolean>(
  'follow',
  {
    read: (text, all) => text !== null || !readWindow(all.get('view')),
    write: (follows) => placed.value && follows && 1,
  },
  'view',
);
/** Counts the moves that are no gesture. Each is a step in the browser's history. */
export const jumps = signal(0);

const gliding = signal<TimeWindow | null>(null);
let glideFrame = 0;

export const following = computed(() => wantsToFollow.value && liveState.value === 'connected');

/** While following: the end of the trace that is on screen, and the one that is being fetched. */
const followed = signal({ shown: Infinity, asked: Infinity, since: 0 });

function windowEndingAt(time: Ns): TimeWindow {
  const [end, span] = [Math.min(time, traceEnd.value), placed.value?.span ?? FOLLOW_SPAN];
  return end < span * 0.98 ? new TimeWindow(0, 0, span) : new TimeWindow(end, -span * 0.98, span);
}

/** Where the view is, or is about to be. */
export const destination = computed(() => {
  if (following.value) return windowEndingAt(followed.value.asked);
  // When a followed program ends, a view that the user has zoomed stays at the end.
  if (wantsToFollow.value && placed.value && liveState.value) return windowEndingAt(Infinity);
  return placed.value ?? TimeWindow.whole(traceEnd.value);
});

export const view = computed(
  () =>
    gliding.value ?? (following.value ? windowEndingAt(followed.value.shown) : destination.value),
);

/**
 * Moves a following view on once its destination can be drawn. Zoomed in, it would otherwise always
 * be ahead of its tiles, and blank.
 */
export function followOn(loaded: boolean): void {
  const [{ shown, asked, since }, end, now] = [followed.value, traceEnd.value, performance.now()];
  if ((shown !== end || asked !== end) && (loaded || now - since > FOLLOW_PATIENCE_MS))
    followed.value = { shown: Math.min(asked, end), asked: end, since: now };
}

function settle(window: TimeWindow, follow: boolean, jump: boolean): void {
  cancelAnimationFrame(glideFrame);
  batch(() => {
    if (jump) jumps.value++;
    placed.value = window;
    wantsToFollow.value = follow;
    gliding.value = null;
  });
}

export function pan(shares: number): void {
  settle(view.value.panned(shares).within(traceEnd.value), false, false);
}

/** Zooming does not stop following; it then changes how much of the latest time is shown. */
export function zoom(factor: number, share: number): void {
  const zoomed = view.value.zoomed(factor, share);
  if (!following.value) settle(zoomed.within(traceEnd.value), false, false);
  else settle(zoomed.within(Math.max(traceEnd.value, 10 * FOLLOW_SPAN)), true, false);
}

export function jumpTo(window: TimeWindow): void {
  const [from, to] = [view.value, window.within(traceEnd.value)];
  settle(to, false, true);
  if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
  const started = performance.now();
  const step = () => {
    const progress = (performance.now() - started) / GLIDE_MS;
    gliding.value = progress < 1 ? from.towards(to, 1 - (1 - progress) ** 3) : null;
    if (progress < 1) glideFrame = requestAnimationFrame(step);
  };
  step();
}

export const zoomTo = (range: Range): void => jumpTo(TimeWindow.around(range));

export const showAll = (): void => jumpTo(TimeWindow.whole(traceEnd.value));

/** Brings a range into view, moving and zooming no more than it takes to see it well. */
export function reveal(range: Range): void {
  const current = destination.value;
  const [left, right] = [current.shareOf(range.begin), current.shareOf(range.end)];
  if (right - left > 1) zoomTo(range);
  else if (right - left < 0.01 && range.end > range.begin) jumpTo(TimeWindow.around(range, 2));
  else if (left < 0 || right > 1) jumpTo(current.panned((left + right) / 2 - 0.5));
  else setFollowing(false);
}

export function setFollowing(follow: boolean): void {
  if (follow === following.value) return;
  settle(view.value, follow, true);
  followed.value = { shown: Infinity, asked: Infinity, since: 0 };
}
