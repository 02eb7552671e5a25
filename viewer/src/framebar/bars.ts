/** The frame bar's own view and its bars, fetched one request at a time. */
import { computed, effect, signal } from '@preact/signals';
import type { FrameBar, FrameBarsQuery } from '../api/frames';
import { encodeQuery, get } from '../net/client';
import { frame, frameSet, frameSetId } from '../state/selection';
import { generation } from '../state/trace';
import { following } from '../state/view';
import { FOLLOW_PITCH, keptWithin, runsFor, type Strip, wholeStrip } from './strip';

const RETRY_MS = 2000;

export const barWidth = signal(0);
/** Where the user put the strip; null shows all frames. */
export const placedStrip = signal<Strip | null>(null);
/** The strip holds still under the pointer, so that a frame going by can be clicked. */
export const heldStrip = signal<Strip | null>(null);
export const bars = signal<{ group: number; list: FrameBar[] }>({ group: 1, list: [] });

export const strip = computed((): Strip => {
  const [set, width, placed] = [frameSet.value, barWidth.value, placedStrip.value];
  if (!set || width === 0) return { first: 0, pitch: 1 };
  if (heldStrip.value) return heldStrip.value;
  if (following.value)
    return keptWithin({ first: Infinity, pitch: placed?.pitch ?? FOLLOW_PITCH }, set, width);
  return placed ? keptWithin(placed, set, width) : wholeStrip(set, width);
});

/** With the count of frames, so that it changes when more have come. */
const wanted = computed(() => {
  if (!frameSet.value || barWidth.value === 0) return null;
  const query: FrameBarsQuery = { set: frameSet.value.id, ...runsFor(strip.value, barWidth.value) };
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
frameSetId.subscribe(() => (placedStrip.value = null));

// When following stops, the strip stays where it was.
let lastFollowed: Strip | null = null;
effect(() => {
  if (following.value) lastFollowed = strip.value;
  else if (lastFollowed) [placedStrip.value, lastFollowed] = [lastFollowed, null];
});

// A frame that is selected elsewhere comes into the strip.
frame.subscribe((number) => {
  const { first, pitch } = strip.value;
  const shown = barWidth.value / pitch;
  if (number !== null && placedStrip.value && (number < first || number + 1 > first + shown))
    placedStrip.value = { first: number - shown / 2, pitch };
});
