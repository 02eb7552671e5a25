/** Named stretches of time, kept for each trace and shared by its tabs. */
import { computed, signal } from '@preact/signals';
import type { Range } from '../base/time-window';
import { notify } from './overlays';
import { selectedRange, selectedSpan } from './selection';
import { fieldsOf, storedValue } from './stored';
import { generation } from './trace';
import { view } from './view';

const LOOK_MS = 1500;

export interface Bookmark extends Range {
  /** The same in every tab, whatever it is renamed to. */
  id: string;
  name: string;
}

function readBookmarks(stored: unknown): Bookmark[] {
  return (Array.isArray(stored) ? stored : []).flatMap((item, index) => {
    const { id, name, begin, end } = fieldsOf(item);
    return typeof name === 'string' && Number.isSafeInteger(begin) && Number.isSafeInteger(end)
      ? {
          id: typeof id === 'string' ? id : `${index}`,
          name,
          begin: Number(begin),
          end: Number(end),
        }
      : [];
  });
}

const ofTrace = computed(() => ({
  stored: storedValue('bookmarks', readBookmarks, generation.value),
  removed: signal<Bookmark[]>([]),
}));

export const bookmarks = computed(() => ofTrace.value.stored.value);
/** What undoing would bring back. */
export const lastRemoved = computed(() => ofTrace.value.removed.value.at(-1));

/** Loads them for each trace, and keeps looking for those of other tabs. */
export async function watchBookmarks(): Promise<never> {
  const load = async () => generation.peek() > 0 && (await ofTrace.peek().stored.load());
  generation.subscribe(() => void load());
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    if (!document.hidden) await load();
  }
}

const without = (all: Bookmark[], id: string) => all.filter((other) => other.id !== id);

const including = (all: Bookmark[], added: Bookmark) =>
  [...without(all, added.id), added].sort((a, b) => a.begin - b.begin);

function freeName(all: Bookmark[]): string {
  let number = 1;
  while (all.some(({ name }) => name === `Bookmark ${number}`)) number++;
  return `Bookmark ${number}`;
}

/** Marks the selected range, or else the selected span, or else what is in view. */
export function addBookmark(): void {
  const inView = { begin: view.value.timeAt(0), end: view.value.timeAt(1) };
  const { begin, end } = selectedRange.value ?? selectedSpan.value ?? inView;
  const id = crypto.randomUUID();
  notify(`Added ${freeName(bookmarks.value)}.`);
  ofTrace.value.stored.change((all) =>
    including(all, { id, name: freeName(without(all, id)), begin, end }),
  );
}

export function renameBookmark({ id }: Bookmark, name: string): void {
  ofTrace.value.stored.change((all) =>
    all.map((other) => (other.id === id ? { ...other, name } : other)),
  );
}

export function removeBookmark(bookmark: Bookmark): void {
  const { stored, removed } = ofTrace.value;
  stored.change((all) => without(all, bookmark.id));
  removed.value = [...removed.value, bookmark];
}

export function undoRemoval(): void {
  const [{ stored, removed }, bookmark] = [ofTrace.value, lastRemoved.value];
  if (!bookmark) return;
  stored.change((all) => including(all, bookmark));
  removed.value = removed.value.slice(0, -1);
}
