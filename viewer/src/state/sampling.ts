/** What the trace has of samples and switches, and the stack that the details show. */
import { computed, effect, signal } from '@preact/signals';
import type { Call, Core, StackId } from '../api/sampling';
import { Job } from '../net/client';
import { notify } from './notices';
import { range, zone } from './selection';
import { generation, revision, summary } from './trace';

const CORES_REFRESH_MS = 1000;

export const hasSamples = computed(() => (summary.value?.samples ?? 0) > 0);
export const hasSwitches = computed(() => summary.value?.has_switches ?? false);

/** Finding them takes a pass over the switches, so they do not come with the contents. */
export const cores = signal<Core[]>([]);

effect(() => {
  if (generation.value >= 0) cores.value = [];
  if (!hasSwitches.value) return;
  let [job, timer, asked]: [Job | null, number, number] = [null, 0, -1];
  const ask = () => {
    const again = () => (timer = window.setTimeout(ask, CORES_REFRESH_MS));
    if (asked === revision.peek()) return void again();
    asked = revision.peek();
    job = new Job();
    job.watch(
      job.get('cores', {}),
      (reply) => {
        if (reply.cores.length !== cores.peek().length) cores.value = reply.cores;
        again();
      },
      (why) => notify(`The cores could not be listed. ${why}`, true),
    );
  };
  ask();
  return () => {
    job?.cancel();
    clearTimeout(timer);
  };
});

export const coreLabel = ({ number, host }: Core): string =>
  host === cores.value[0]?.host && host === cores.value.at(-1)?.host
    ? `Core ${number}`
    : `${host} core ${number}`;

/** A stack with what it belongs to: a sample, a message, allocations or a crash. */
export interface ShownStack {
  title: string;
  facts: [name: string, value: string][];
  stack: StackId;
}

export const shownStack = signal<ShownStack | null>(null);

// It gives way to whatever is selected next.
for (const selected of [zone, range, generation])
  selected.subscribe(() => (shownStack.value = null));

/** The function or line that another part of the page asks the Samples panel to show. */
export const hotCall = signal<Call | null>(null);
