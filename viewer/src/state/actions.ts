/** Going places: what buttons, keys, lists and canvases all do. */
import { batch } from '@preact/signals';
import type { Id, Ns, ZonePlace } from '../api/common';
import type { Frame } from '../api/frames';
import type { SampleScope } from '../api/sampling';
import type { ZoneStep } from '../api/zones';
import type { Range } from '../base/time-window';
import { get } from '../net/client';
import { rowToReveal } from './arrangement';
import { notify } from './notices';
import { shownStack } from './sampling';
import * as selection from './selection';
import { mainBudget } from './settings';
import { destination, reveal, zoomTo } from './view';

export function goToZone({ track, depth, begin, end }: ZonePlace): void {
  reveal({ begin, end });
  batch(() => {
    selection.zone.value = { track, depth, begin, end };
    rowToReveal.value = { id: track, depth };
  });
}

export function goToMoment(time: Ns, track: Id): void {
  reveal({ begin: time, end: time });
  batch(() => {
    selection.pointedTime.value = time;
    rowToReveal.value = { id: track, depth: 0 };
  });
}

/** For a track or a process. */
export function goToRow(id: Id): void {
  rowToReveal.value = { id, depth: 0 };
}

export function selectRange(range: Range | null, frame: number | null = null): void {
  batch(() => {
    selection.range.value = range && { begin: range.begin, end: range.end };
    selection.frame.value = frame;
    if (frame !== null) selection.zone.value = null;
  });
}

export function goToRange(range: Range, frame: number | null = null): void {
  zoomTo(range);
  selectRange(range, frame);
}

export const goToFrame = (frame: Frame): void => goToRange(frame, frame.number);

export function chooseFrameSet(id: Id): void {
  if (id === selection.frameSetId.value) return;
  batch(() => {
    selection.chosenFrameSet.value = id;
    selection.frame.value = null;
  });
}

export function findSite(site: Id): void {
  batch(() => {
    selection.soughtSite.value = site;
    selection.panel.value = 'find';
  });
}

/** Opens the Samples panel on a scope. A range in it becomes the selection. */
export function showSamples(
  { from, to, track, inside }: SampleScope,
  view: selection.SampleView,
): void {
  const range = from !== undefined && to !== undefined ? { begin: from, end: to } : null;
  batch(() => {
    const selected = selection.range.value;
    if (range && (range.begin !== selected?.begin || range.end !== selected.end))
      selectRange(range);
    selection.limitToRange.value = range !== null;
    selection.limitToTrack.value = track ?? 0;
    selection.sampledSite.value = inside ?? 0;
    selection.sampleView.value = view;
    selection.panel.value = 'samples';
  });
}

export function zoomToSelection(): void {
  const target = selection.zone.value ?? selection.range.value;
  if (target) zoomTo(target);
}

/** One layer at a time: a stack, the zone, then the range, then what Find zone highlights. */
export function clearSelection(): void {
  selection.pointedTime.value = null;
  if (shownStack.value) shownStack.value = null;
  else if (selection.zone.value) selection.zone.value = null;
  else if (selection.range.value) selectRange(null);
  else selection.soughtSite.value = 0;
}

const NO_STEP = {
  parent: 'This zone has no parent.',
  child: 'This zone has no children.',
  next: 'This is the last zone of its kind.',
  previous: 'This is the first zone of its kind.',
};

export async function stepZone(step: ZoneStep | 'parent'): Promise<void> {
  if (!selection.zone.value) return;
  const query = selection.zoneQuery(selection.zone.value);
  const found =
    step === 'parent'
      ? (await get('zone', query)).zone?.parents.at(-1)
      : (await get('zone/step', { ...query, step })).zone;
  if (found) goToZone(found);
  else notify(NO_STEP[step]);
}

/** From the selected frame while that is in view; otherwise to the frame in the middle. */
export async function stepFrame(step: 'next' | 'previous'): Promise<void> {
  const [set, number, range] = [selection.frameSetId, selection.frame, selection.range];
  if (!set.value) return;
  const window = destination.value;
  const inView =
    range.value && window.shareOf(range.value.end) > 0 && window.shareOf(range.value.begin) < 1;
  const { frame } = await get(
    'frame',
    inView && number.value !== null
      ? { set: set.value, pick: step, value: number.value }
      : { set: set.value, pick: 'time', value: window.timeAt(0.5) },
  );
  if (frame) goToFrame(frame);
  else notify(`This is the ${step === 'next' ? 'last' : 'first'} frame.`);
}

export async function goToWorstFrame(): Promise<void> {
  const set = selection.frameSetId.value;
  if (!set) return;
  const { worst } = await get('frames/statistics', { set, budget_ns: mainBudget.value, limit: 1 });
  if (worst[0]) goToFrame(worst[0]);
  else notify('There is no frame besides the start-up.');
}
