/** The keys that work anywhere outside a text field. Help lists them from the same table. */
import { toggleDock } from '../panels/Dock';
import * as actions from '../state/actions';
import { addBookmark } from '../state/bookmarks';
import { dialog } from '../state/dialog';
import { attempt } from '../state/notices';
import { currentRange, frame, zone } from '../state/selection';
import { liveState } from '../state/trace';
import { inTurn } from '../state/turns';
import { following, pan, setFollowing, showAll, zoom } from '../state/view';
import { pointerShare } from '../timeline/interaction';
import { panes } from '../timeline/rows';
import { toggleDetails, toggleTheme } from './Header';

interface Shortcut {
  /** As KeyboardEvent.key has them, in lower case. */
  keys: string[];
  does: string;
  run: (which: number) => void;
}

function upOrDown(which: number): void {
  if (zone.value) attempt(actions.stepZone(which ? 'child' : 'parent'));
  else panes.scrolling.scrollBy(which ? 60 : -60);
}

function leftOrRight(which: number): void {
  if (zone.value) attempt(actions.stepZone(which ? 'next' : 'previous'));
  else pan(which ? 0.1 : -0.1);
}

function toggleFollowing(): void {
  if (liveState.value === 'connected') setFollowing(!following.value);
}

function selectTime(): void {
  if (zone.value) actions.selectRange(zone.value);
  else actions.selectRange(currentRange.value, frame.value);
}

/** For what depends on where the keys before it lead. */
const afterSteps = (action: () => void) => () => attempt(inTurn(action));

export const SHORTCUTS: Shortcut[] = [
  { keys: ['f'], does: 'Zoom to the selection', run: afterSteps(actions.zoomToSelection) },
  { keys: ['0'], does: 'Show the whole trace', run: afterSteps(showAll) },
  {
    keys: ['q', 'e'],
    does: 'Previous and next frame',
    run: (which) => attempt(actions.stepFrame(which ? 'next' : 'previous')),
  },
  { keys: ['x'], does: 'Worst frame', run: () => attempt(actions.goToWorstFrame()) },
  { keys: ['arrowup', 'arrowdown'], does: 'Parent and first child', run: upOrDown },
  { keys: ['arrowleft', 'arrowright'], does: 'Previous and next of its kind', run: leftOrRight },
  {
    keys: ['r'],
    does: "Select the zone's time",
    run: afterSteps(selectTime),
  },
  { keys: ['escape'], does: 'Deselect', run: actions.clearSelection },
  { keys: ['/'], does: 'Find a zone', run: () => (dialog.value = 'search') },
  { keys: ['b'], does: 'Add a bookmark', run: afterSteps(addBookmark) },
  { keys: [' '], does: 'Follow or pause a live view', run: toggleFollowing },
  {
    keys: ['p', 'i'],
    does: 'Show or hide panels and details',
    run: (which) => (which ? toggleDetails() : toggleDock()),
  },
  { keys: ['t'], does: 'Switch theme', run: toggleTheme },
  { keys: ['?'], does: 'This help', run: () => (dialog.value = 'help') },
];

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
  const stepsSideways = zone.value && (key === 'arrowleft' || key === 'arrowright');
  if (key.startsWith('arrow') && within('.table') && !stepsSideways) return;

  const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(key));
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
