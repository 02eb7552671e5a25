/** The frame bar's own view and its bars, fetched one request at a time. */
import { computed, effect, signal } from '@preact/signals';
import { encodeQuery, get } from '../../net/client';
import { rangeNumber } from '../../state/selection';
import { generation } from '../../state/trace';
import { following } from '../../state/view';
import type { Bar, FrameBarsQuery } from './api';
import { frameSet, frameSetId } from './state';
import { FOLLOW_PITCH, keptWithin, runsFor, type Viewport, wholeViewport } from './viewport';

const RETRY_MS = 2000;

export const barWidth = signal(0);
/** Where the user put the viewport; null shows all frames. */
export const placedViewport = signal<Viewport | null>(null);
/** The viewport holds still under the pointer, so that a frame going by can be clicked. */
export const heldViewport = signal<Viewport | null>(null);
export const bars = signal<{ group: number; list: Bar[] }>({ group: 1, list: [] });

export const viewport = computed((): Viewport => {
  const [set, width, placed] = [frameSet.value, barWidth.value, placedViewport.value];
  if (!set || width === 0) return { first: 0, pitch: 1 };
  if (heldViewport.value) return heldViewport.value;
  if (following.value)
    return keptWithin({ first: Infinity, pitch: placed?.pitch ?? FOLLOW_PITCH }, set, width);
  return placed ? keptWithin(placed, set, width) : wholeViewport(set, width);
});

/** With the count of frames, so that it changes when more have come. */
const wanted = computed(() => {
  if (!frameSet.value || barWidth.value === 0) return null;
  const query: FrameBarsQuery = {
    set: frameSet.value.id,
    ...runsFor(viewport.value, barWidth.value),
  };
  return { query, key: `${generation.value} ${frameSet.value.count} ${encodeQuery(query)}` };
});

let [fetching, fetchedKey] = [false, ''];

async function fetchBars(): Promise<void> {
  fetching = true;
  for (let next = wanted.peek(); next && next.key !== fetchedKey; next = wanted.peek()) {
    const reply = await get('frames/bars', next.query).catch(() => null);
    if (reply) [bars.value, fetchedKey] = [{ group: next.query.group, list: reply.bars }, next.key];
    else await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  fetching = false;
}

effect(() => {
  if (wanted.value && !fetching) void fetchBars();
});

// Another set starts with all its frames in view.
frameSetId.subscribe(() => (placedViewport.value = null));

// When following stops, the viewport stays where it was.
let lastFollowed: Viewport | null = null;
effect(() => {
  if (following.value) lastFollowed = viewport.value;
  else if (lastFollowed) [placedViewport.value, lastFollowed] = [lastFollowed, null];
});

// A frame that is selected elsewhere comes into the viewport.
rangeNumber.subscribe((number) => {
  const { first, pitch } = viewport.value;
  const shown = barWidth.value / pitch;
  if (number !== null && placedViewport.value && (number < first || number + 1 > first + shown))
    placedViewport.value = { first: number - shown / 2, pitch };
});
