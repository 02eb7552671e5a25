/** The keys that work anywhere outside a text field. Help lists them from the same table. */
import { computed } from '@preact/signals';
import { toggleDock } from '../panels/Dock';
import { fromKinds, inOrder, kinds, type Shortcut } from '../plugin/kind';
import { afterSteps, clearQueue, leaveRange, zoomToSelection } from '../state/actions';
import { addBookmark } from '../state/bookmarks';
import { dialog } from '../state/overlays';
import { currentRange, pointedTime, selectedSpan, shownStack } from '../state/selection';
import { toggleDetails } from '../state/settings';
import { toggleTheme } from '../state/theme';
import { liveState } from '../state/trace';
import { following, pan, setFollowing, showAll, zoom } from '../state/view';
import { pointerShare } from '../timeline/interaction';
import { HelpDialog } from './HelpDialog';

function toggleFollowing(): void {
  if (liveState.value === 'connected') setFollowing(!following.value);
}

/** One layer at a time: a stack, the span, then the range, then what a kind has. */
function clearSelection(): void {
  clearQueue();
  pointedTime.value = null;
  if (shownStack.value) shownStack.value = null;
  else if (selectedSpan.value) selectedSpan.value = null;
  else if (currentRange.value) leaveRange();
  else for (const kind of kinds.value) kind.deselect?.();
}

export function showHelp(): void {
  dialog.value = <HelpDialog shortcuts={shortcuts.value} />;
}

const GENERAL: Shortcut[] = [
  { order: 10, keys: ['f'], does: 'Zoom to the selection', run: afterSteps(zoomToSelection) },
  { order: 10, keys: ['0'], does: 'Show the whole trace', run: afterSteps(showAll) },
  { order: 50, keys: ['escape'], does: 'Deselect', run: clearSelection },
  { order: 70, keys: ['b'], does: 'Add a bookmark', run: afterSteps(addBookmark) },
  { order: 70, keys: [' '], does: 'Follow or pause a live view', run: toggleFollowing },
  {
    order: 70,
    keys: ['p', 'i'],
    does: 'Show or hide panels and details',
    run: (which) => (which ? toggleDetails() : toggleDock()),
  },
  { order: 70, keys: ['t'], does: 'Switch theme', run: toggleTheme },
  { order: 70, keys: ['?'], does: 'This help', run: showHelp },
];

const shortcuts = computed(() => inOrder([...GENERAL, ...fromKinds((kind) => kind.shortcuts)]));

/** W, A, S and D go by their place on the keyboard, and move the view for as long as they are held. */
const MOVES = new Map<string, (seconds: number) => void>([
  ['KeyW', (seconds) => zoom(Math.exp(-3.5 * seconds), pointerShare())],
  ['KeyS', (seconds) => zoom(Math.exp(3.5 * seconds), pointerShare())],
  ['KeyA', (seconds) => pan(-1.2 * seconds)],
  ['KeyD', (seconds) => pan(1.2 * seconds)],
]);

const held = new Set<string>();
let moveFrame = 0;

function keepMoving(since: number): void {
  moveFrame = requestAnimationFrame(() => {
    const now = performance.now();
    for (const code of held) MOVES.get(code)?.(Math.min(now - since, 50) / 1000);
    if (held.size > 0) keepMoving(now);
  });
}

function startMoving(code: string): void {
  if (held.has(code)) return;
  held.add(code);
  // A tap may be over before the next frame.
  MOVES.get(code)?.(0.03);
  cancelAnimationFrame(moveFrame);
  keepMoving(performance.now());
}

/**
 * The control that the pointer has put the focus on. Keys are then still meant for the page: only a
 * control that was reached by keyboard takes Space, or a list of options the letters.
 */
let clicked: Element | null = null;

const wasClicked = (target: EventTarget | null): target is HTMLElement =>
  target instanceof HTMLElement &&
  (clicked?.contains(target) ?? false) &&
  !target.closest('dialog');

function onKeyDown(event: KeyboardEvent): void {
  const within = (selector: string) =>
    event.target instanceof Element && event.target.closest(selector) !== null;
  const key = event.key.toLowerCase();
  if (key === 'tab') clicked = null;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (within('dialog')) return;
  if (within('textarea, select, input:not([type=checkbox])')) {
    if (key === 'escape' && event.target instanceof HTMLElement) event.target.blur();
    return;
  }
  if (key === ' ' && within('button, input')) {
    if (!wasClicked(event.target)) return;
    event.target.blur();
  }
  if (key.startsWith('arrow') && within('.source, .info, .timeline-scroll')) return;
  const stepsSideways = selectedSpan.value && (key === 'arrowleft' || key === 'arrowright');
  if (key.startsWith('arrow') && within('.table') && !stepsSideways) return;

  const shortcut = shortcuts.value.find(({ keys }) => keys.includes(key));
  if (MOVES.has(event.code)) startMoving(event.code);
  else if (shortcut) shortcut.run(shortcut.keys.indexOf(key));
  else return;
  event.preventDefault();
}

export function listenToKeys(): void {
  addEventListener('keydown', onKeyDown);
  addEventListener('pointerdown', ({ target }) => {
    clicked = target instanceof Element ? target.closest('button, label, select') : null;
  });
  addEventListener('change', ({ target }) => {
    if (target instanceof HTMLSelectElement && wasClicked(target)) target.blur();
  });
  addEventListener('keyup', (event) => held.delete(event.code));
  addEventListener('blur', () => held.clear());
}
