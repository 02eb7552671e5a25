/**
 * Keeps the URL's fragment and the state equal, so that reload, Back and a shared link work.
 *
 * A step in the history is a jump of the view, a change of what is selected or of the panel, or the
 * gestures that follow one of those. All that one drag or one held key does is one step. The
 * arrangement of rows is no step: it travels with a link, and Back leaves it alone.
 */
import { batch, computed, effect, untracked } from '@preact/signals';
import type { TraceSummary } from '../api/trace';
import { fromKinds } from '../plugin/kind';
import { clearQueue } from '../state/actions';
import { pointedTime, shownStack } from '../state/selection';
import { generation, summary } from '../state/trace';
import { decodeFragment, encodeFragment, type Role } from '../state/url';
import { jumps, placed } from '../state/view';

/** Browsers refuse more than a few changes of the URL a second. */
const WRITE_DELAY_MS = 300;

/** What a change is told by. */
function takeNote() {
  const selected = encodeFragment(['selection', 'lasting']);
  return { fragment: encodeFragment(), selected, window: placed.value, jumps: jumps.value };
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

function restore(fragment: string, roles?: Role[]): void {
  clearQueue();
  batch(() => {
    shownStack.value = null;
    pointedTime.value = null;
    decodeFragment(fragment, roles);
  });
  [noted, arrivedByStep] = [takeNote(), true];
  write('replaceState');
}

function onPopState({ state }: PopStateEvent): void {
  const [entry, fragment] = [state as Entry | null, location.hash.slice(1)];
  // In another trace, the ids and times of this one mean nothing.
  const isStale = (entry?.generation ?? knownGeneration) !== knownGeneration;
  if (isStale) decodeFragment(fragment, ['lasting']);
  const roles: Role[] | undefined = entry ? ['selection', 'lasting', 'view'] : undefined;
  restore(isStale ? encodeFragment(['lasting']) : fragment, roles);
}

/** The first view may be one that the command line asked for. */
function onTrace(trace: TraceSummary): void {
  const isFirst = knownGeneration === undefined;
  const first = fromKinds((kind) => kind.firstView?.(trace)).findLast(Boolean);
  knownGeneration = generation.value;
  if (!isFirst) restore(encodeFragment(['lasting']));
  else if (first && noted.fragment === '') restore(first);
  else write('replaceState');
}

export function syncWithUrl(): void {
  restore(location.hash.slice(1));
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
  computed(takeNote).subscribe(() => queueMicrotask(record));
  effect(() => {
    const trace = summary.value;
    if (trace && generation.value !== knownGeneration) untracked(() => onTrace(trace));
  });
}
