/** Warnings that were noted while recording come with the summary. The rest take a scan. */
import { computed, effect, signal } from '@preact/signals';
import type { Warning } from '../api/trace';
import { Job } from '../net/client';
import { notify } from './overlays';
import { generation, liveState, summary } from './trace';

const scanned = signal<Warning[]>([]);
/** How many there are beyond those that are listed. */
export const moreWarnings = signal(0);

/** Which trace to scan. A live one is scanned once it has ended. */
const finishedTrace = computed(() =>
  summary.value && (liveState.value ?? 'disconnected') === 'disconnected' ? generation.value : null,
);

effect(() => {
  scanned.value = [];
  moreWarnings.value = 0;
  if (finishedTrace.value === null) return;
  const job = new Job();
  job.watch(
    job.get('warnings', {}),
    ({ warnings, more }) => ([scanned.value, moreWarnings.value] = [warnings, more]),
    (why) => notify(`The trace could not be checked for mistakes. ${why}`, true),
  );
  return () => job.cancel();
});

/** Damage is found as it is read, so the summary may know of more than the scan did. */
export const allWarnings = computed(() => {
  const known = new Set(scanned.value.map(({ text }) => text));
  const noted = summary.value?.warnings.filter(({ text }) => !known.has(text)) ?? [];
  return [...scanned.value, ...noted];
});
