/**
 * Keeps the URL's fragment and the state equal, so that reload, Back and a shared link work.
 *
 * A step in the history is a jump of the view, a change of what is selected or of the panel, or the
 * gestures that follow one of those. All that one drag or one held key does is one step. The
 * arrangement of rows is no step: it travels with a link, and Back leaves it alone.
 */
import { batch, computed, effect, untracked } from '@preact/signals';
import { arrangement, scrollTop, UNARRANGED } from './arrangement';
import { decodePlace, encodePlace, type Place } from './place';
import { shownStack } from './sampling';
import * as selection from './selection';
import { generation, hasZones, summary } from './trace';
import { dropTurns } from './turns';
import { jumps, placed, wantsToFollow } from './view';

/** Browsers refuse more than a few changes of the URL a second. */
const WRITE_DELAY_MS = 300;

const currentPlace = computed((): Place => ({
  window: placed.value,
  follow: wantsToFollow.value,
  scroll: scrollTop.value,
  zone: selection.zone.value,
  range: selection.range.value,
  pointedRange: selection.pointedRange.value,
  frameSet: selection.chosenFrameSet.value,
  frame: selection.frame.value,
  panel: selection.panel.value,
  limitToRange: selection.limitToRange.value,
  track: selection.limitToTrack.value,
  site: selection.soughtSite.value,
  name: selection.soughtName.value,
  base: selection.compareBase.value,
  sampleView: selection.sampleView.value,
  sampledSite: selection.sampledSite.value,
  arrangement: arrangement.value,
}));

/** What a change is told by. */
function takeNote() {
  const place = currentPlace.value;
  const still = { ...place, window: null, scroll: 0, arrangement: UNARRANGED };
  return {
    fragment: encodePlace(place),
    selected: encodePlace(still),
    window: place.window,
    jumps: jumps.value,
  };
}

/** The history's entries that the viewer wrote have this as their state. */
interface Entry {
  generation: number | undefined;
}

let knownGeneration: number | undefined;
let noted = takeNote();
let arrivedByStep = true;
/** A key repeats, or the pointer is still down after a step. */
let [stepGoesOn, pointerIsDown] = [false, false];
let timer = 0;

function write(how: 'pushState' | 'replaceState'): void {
  clearTimeout(timer);
  timer = 0;
  const entry: Entry = { generation: knownGeneration };
  history[how](entry, '', `${location.search}#${noted.fragment}`);
}

function record(): void {
  const now = takeNote();
  const stepped = now.jumps !== noted.jumps || now.selected !== noted.selected;
  const moved = now.window !== noted.window;
  const isNew = now.fragment !== noted.fragment;
  const departs = isNew && !stepGoesOn && (stepped || (moved && arrivedByStep));
  if (departs && timer) write('replaceState');
  if (stepped || moved) arrivedByStep = stepped;
  noted = now;
  if (departs) write('pushState');
  else if (isNew) timer ||= window.setTimeout(() => write('replaceState'), WRITE_DELAY_MS);
  stepGoesOn ||= departs && pointerIsDown;
}

function restore(place: Place): void {
  dropTurns();
  batch(() => {
    shownStack.value = null;
    selection.pointedTime.value = null;
    placed.value = place.window;
    wantsToFollow.value = place.follow;
    scrollTop.value = place.scroll;
    selection.zone.value = place.zone;
    selection.range.value = place.range;
    selection.pointedRange.value = place.pointedRange;
    selection.chosenFrameSet.value = place.frameSet;
    selection.frame.value = place.frame;
    selection.panel.value = place.panel;
    selection.limitToRange.value = place.limitToRange;
    selection.limitToTrack.value = place.track;
    selection.soughtSite.value = place.site;
    selection.soughtName.value = place.name;
    selection.compareBase.value = place.base;
    selection.sampleView.value = place.sampleView;
    selection.sampledSite.value = place.sampledSite;
    arrangement.value = place.arrangement;
  });
  [noted, arrivedByStep] = [takeNote(), true];
  write('replaceState');
}

/** In another trace, the ids and times of this one mean nothing. */
const onlyPanelOf = ({ panel, base }: Place): Place => ({ ...decodePlace(''), panel, base });

function onPopState({ state }: PopStateEvent): void {
  const [entry, place] = [state as Entry | null, decodePlace(location.hash.slice(1))];
  const isStale = (entry?.generation ?? knownGeneration) !== knownGeneration;
  if (!entry) restore(place);
  else restore({ ...(isStale ? onlyPanelOf(place) : place), arrangement: arrangement.value });
}

/** The first view may be one that the command line asked for. */
function onTrace(): void {
  const [trace, isFirst] = [summary.value, knownGeneration === undefined];
  const isPlain = noted.fragment === '';
  knownGeneration = generation.value;
  if (!isFirst) restore(onlyPanelOf(currentPlace.value));
  else if (isPlain && trace?.compare_with)
    restore({ ...decodePlace('panel=compare'), base: trace.compare_with });
  else if (isPlain && trace?.samples && !hasZones.value) restore(decodePlace('panel=samples'));
  else write('replaceState');
}

export function syncWithUrl(): void {
  restore(decodePlace(location.hash.slice(1)));
  addEventListener('popstate', onPopState);
  addEventListener('beforeunload', () => timer && write('replaceState'));
  addEventListener('keydown', ({ repeat }) => (stepGoesOn = repeat), true);
  for (const type of ['pointerdown', 'pointerup', 'pointercancel', 'keyup'])
    addEventListener(
      type,
      () => ([stepGoesOn, pointerIsDown] = [false, type === 'pointerdown']),
      true,
    );

  // An action may set several signals in turn, and is still one step.
  for (const changing of [currentPlace, jumps]) changing.subscribe(() => queueMicrotask(record));
  effect(() => {
    if (summary.value && generation.value !== knownGeneration) untracked(onTrace);
  });
}
