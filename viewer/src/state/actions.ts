/** Going places: what buttons, keys, lists and canvases all do. */
import { batch } from '@preact/signals';
import type { Id, Ns, Site, ZonePlace } from '../api/common';
import type { Crash, Message } from '../api/events';
import type { Frame } from '../api/frames';
import type { SampleScope, StackId } from '../api/sampling';
import type { ZoneStep } from '../api/zones';
import { formatTime } from '../base/format';
import type { Range } from '../base/time-window';
import { get } from '../net/client';
import { rowToReveal } from './arrangement';
import { notify } from './notices';
import { type ShownStack, shownStack } from './sampling';
import * as selection from './selection';
import { changeSettings, mainBudget, settings } from './settings';
import { trackName } from './trace';
import { dropTurns, inTurn } from './turns';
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
    selection.pointedRange.value = null;
    selection.frame.value = frame;
    if (frame !== null) selection.zone.value = null;
  });
}

export function goToRange(range: Range, frame: number | null = null): void {
  zoomTo(range);
  selectRange(range, frame);
}

export const goToFrame = (frame: Frame): void => goToRange(frame, frame.number);

/** For a row of a list. While panels are limited to the selection, that stays as it is. */
export function visitRange({ begin, end }: Range, frame: number | null = null): void {
  zoomTo({ begin, end });
  if (!selection.limitToRange.value) selectRange({ begin, end }, frame);
  else
    batch(() => {
      selection.pointedRange.value = { begin, end };
      selection.frame.value = frame;
      selection.zone.value = null;
    });
}

export const visitFrame = (frame: Frame): void => visitRange(frame, frame.number);

/** Drops what was pointed out, or else the selected range. */
export function leaveRange(): void {
  selectRange(selection.pointedRange.value && selection.range.value);
}

/** Also if the details were hidden. */
export function showStack(stack: ShownStack): void {
  shownStack.value = stack;
  if (!settings.value.showDetails) changeSettings({ showDetails: true });
}

const momentFacts = (time: Ns, track: Id): ShownStack['facts'] => [
  ['At', formatTime(time)],
  ['Thread', trackName(track)],
];

export function goToSample(time: Ns, track: Id, stack: StackId): void {
  goToMoment(time, track);
  showStack({ title: 'Sample', facts: momentFacts(time, track), stack });
}

export function goToMessage({ time, track, text, stack }: Omit<Message, 'severity' | 'color'>) {
  goToMoment(time, track);
  const facts: ShownStack['facts'] = [...momentFacts(time, track), ['Text', text]];
  if (stack) showStack({ title: 'Message', facts, stack });
  else shownStack.value = null;
}

export function goToCrash({ time, track, signal, open_zones: open, stack }: Crash): void {
  goToMoment(time, track);
  const facts: ShownStack['facts'] = [
    ...momentFacts(time, track),
    ['Signal', String(signal)],
    ['Open zones', open],
  ];
  showStack({ title: 'Crash', facts, stack });
}

export function chooseFrameSet(id: Id): void {
  if (id === selection.frameSetId.value) return;
  batch(() => {
    selection.chosenFrameSet.value = id;
    selection.frame.value = null;
  });
}

export function findZones({ site, name = '' }: selection.Highlight): void {
  batch(() => {
    selection.soughtSite.value = site;
    selection.soughtName.value = name;
    selection.foundWantsFocus.value = true;
    selection.panel.value = 'find';
  });
}

export const findSite = (site: Site): void => findZones(selection.zonesOf(site));

export function showLocksOf(track: Id): void {
  batch(() => {
    selection.limitToTrack.value = track;
    selection.panel.value = 'locks';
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
  const target = selection.zone.value ?? selection.currentRange.value;
  if (target) zoomTo(target);
}

/** One layer at a time: a stack, the zone, then the range, then what Find zone highlights. */
export function clearSelection(): void {
  dropTurns();
  selection.pointedTime.value = null;
  if (shownStack.value) shownStack.value = null;
  else if (selection.zone.value) selection.zone.value = null;
  else if (selection.currentRange.value) leaveRange();
  else selection.soughtSite.value = 0;
}

const NO_STEP = {
  parent: 'This zone has no parent.',
  child: 'This zone has no children.',
  next: 'This is the last zone of its kind.',
  previous: 'This is the first zone of its kind.',
};

async function zoneAfter(step: ZoneStep | 'parent', from: ZonePlace) {
  const query = selection.zoneQuery(from);
  return step === 'parent'
    ? (await get('zone', query)).zone?.parents.at(-1)
    : (await get('zone/step', { ...query, step })).zone;
}

export function stepZone(step: ZoneStep | 'parent'): Promise<void> {
  return inTurn(
    () => selection.zone.value && zoneAfter(step, selection.zone.value),
    (found) => {
      if (found) goToZone(found);
      else if (selection.zone.value) notify(NO_STEP[step]);
    },
  );
}

/** From the selected frame while that is in view; otherwise the frame in the middle. */
function frameAfter(step: 'next' | 'previous') {
  const [set, number] = [selection.frameSetId.value, selection.frame.value];
  const [window, range] = [destination.value, selection.currentRange.value];
  const inView = range && window.shareOf(range.end) > 0 && window.shareOf(range.begin) < 1;
  return get(
    'frame',
    inView && number !== null
      ? { set, pick: step, value: number }
      : { set, pick: 'time', value: window.timeAt(0.5) },
  );
}

export async function stepFrame(step: 'next' | 'previous'): Promise<void> {
  if (!selection.frameSetId.value) return;
  await inTurn(
    () => frameAfter(step),
    ({ frame }) => {
      if (!frame) notify(`This is the ${step === 'next' ? 'last' : 'first'} frame.`);
      else if (selection.pointedRange.value) visitFrame(frame);
      else goToFrame(frame);
    },
  );
}

export async function goToWorstFrame(): Promise<void> {
  const set = selection.frameSetId.value;
  if (!set) return;
  await inTurn(
    () => get('frames/statistics', { set, budget_ns: mainBudget.value, limit: 1 }),
    ({ worst }) => {
      if (worst[0]) goToFrame(worst[0]);
      else notify('There is no frame besides the start-up.');
    },
  );
}
