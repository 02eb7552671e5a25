/** Decoded images. Whoever asks while painting paints again when one has arrived. */
import { signal } from '@preact/signals';
import type { Id, Ns } from '../../api/common';
import { Job } from '../../net/client';
import { generation, revision } from '../../state/trace';

const MOST_KEPT = 200;
/** So that a drag does not queue up requests for what it has passed. */
const MOST_REQUESTS = 2;

export interface Picture {
  frame: number;
  bitmap: ImageBitmap;
}

/** Where there was none, the trace's revision then. */
const kept = new Map<string, Picture | number>();
const requests = new Set<string>();
const arrivals = signal(0);

async function load(set: Id, number: number, begin: Ns): Promise<Picture | undefined> {
  const { frame, jpeg } = await new Job().get('frames/image', { set, number, begin });
  if (frame === undefined || !jpeg) return undefined;
  const bytes = Uint8Array.from(jpeg.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return { frame, bitmap: await createImageBitmap(new Blob([bytes], { type: 'image/jpeg' })) };
}

function keep(key: string, picture: Picture | number): void {
  requests.delete(key);
  kept.set(key, picture);
  const [oldest = ''] = kept.keys();
  if (kept.size > MOST_KEPT) kept.delete(oldest);
  arrivals.value++;
}

/** Of this frame or the first after it that has one, if that is at hand. */
export function pictureFrom(set: Id, number: number, begin: Ns): Picture | undefined {
  const key = `${generation.value} ${set} ${number}`;
  const known = arrivals.value > 0 ? kept.get(key) : undefined;
  if (typeof known === 'object') {
    kept.delete(key);
    kept.set(key, known);
    return known;
  }
  const asOf = revision.value;
  if (known !== asOf && !requests.has(key) && requests.size < MOST_REQUESTS) {
    requests.add(key);
    load(set, number, begin).then(
      (picture) => keep(key, picture ?? asOf),
      () => keep(key, asOf),
    );
  }
  return undefined;
}
