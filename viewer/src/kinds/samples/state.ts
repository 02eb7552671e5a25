/** What the Samples panel shows. */
import { batch, computed, signal } from '@preact/signals';
import type { Call, SampleScope } from '../../api/stacks';
import { panel } from '../../plugin/kind';
import { selectRange } from '../../state/actions';
import { limitToRange, limitToTrack, selectedRange } from '../../state/selection';
import { summary } from '../../state/trace';
import { FLAG, NATURAL, urlSignal } from '../../state/url';

export const hasSamples = computed(() => (summary.value?.samples ?? 0) > 0);

export const SAMPLE_VIEWS = {
  functions: 'Functions',
  lines: 'Lines',
  files: 'Files',
  modules: 'Modules',
  threads: 'Threads',
  flame: 'Flame graph',
};
export type SampleView = keyof typeof SAMPLE_VIEWS;

export const sampleView = urlSignal<SampleView>('samples', {
  read: (text) =>
    (Object.keys(SAMPLE_VIEWS).find((view) => view === text) ?? 'functions') as SampleView,
  write: (view) => view !== 'functions' && view,
});
/** The site whose zones the samples must lie in, or 0. */
export const sampledSite = urlSignal('inside', NATURAL);
export const showsInlined = urlSignal('inlined', FLAG);
export const showsInstructions = urlSignal('instructions', FLAG);
/** The function or line that another part of the page asks the Samples panel to show. */
export const hotCall = signal<Call | null>(null);

/** Opens the Samples panel on a scope. A range in it becomes the selection. */
export function showSamples({ from, to, track, inside }: SampleScope, view: SampleView): void {
  const range = from !== undefined && to !== undefined ? { begin: from, end: to } : null;
  batch(() => {
    const selected = selectedRange.value;
    if (range && (range.begin !== selected?.begin || range.end !== selected.end))
      selectRange(range);
    limitToRange.value = range !== null;
    limitToTrack.value = track ?? 0;
    sampledSite.value = inside ?? 0;
    sampleView.value = view;
    panel.value = 'samples';
  });
}
