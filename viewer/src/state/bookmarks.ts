/** Named stretches of time, kept for each trace. */
import type { Range } from '../base/time-window';
import { fieldsOf, storedValue } from './memo';
import { notify } from './notices';
import { range, zone } from './selection';
import { view } from './view';

export interface Bookmark extends Range {
  name: string;
}

function isBookmark(stored: unknown): stored is Bookmark {
  const { name, begin, end } = fieldsOf(stored);
  return typeof name === 'string' && Number.isSafeInteger(begin) && Number.isSafeInteger(end);
}

export const bookmarks = storedValue('bookmarks', (stored) =>
  Array.isArray(stored) ? stored.filter(isBookmark) : [],
);

/** Marks the selected range, or else the selected zone, or else what is in view. */
export function addBookmark(): void {
  const inView = { begin: view.value.timeAt(0), end: view.value.timeAt(1) };
  const { begin, end } = range.value ?? zone.value ?? inView;
  let number = 1;
  while (bookmarks.value.some(({ name }) => name === `Bookmark ${number}`)) number++;
  const added = { name: `Bookmark ${number}`, begin, end };
  bookmarks.set([...bookmarks.value, added].sort((a, b) => a.begin - b.begin));
  notify(`Added ${added.name}.`);
}

export function renameBookmark(bookmark: Bookmark, name: string): void {
  bookmarks.set(bookmarks.value.map((other) => (other === bookmark ? { ...other, name } : other)));
}

export function removeBookmark(bookmark: Bookmark): void {
  bookmarks.set(bookmarks.value.filter((other) => other !== bookmark));
}
