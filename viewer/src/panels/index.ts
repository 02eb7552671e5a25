import type { Kind } from '../plugin/kind';
import { BookmarksPanel } from './BookmarksPanel';
import { InfoPanel } from './InfoPanel';
import { SqlPanel } from './SqlPanel';

/** What every trace has, whatever its events. */
export const general: Kind = {
  panels: [
    { order: 130, name: 'sql', title: 'SQL', View: SqlPanel },
    { order: 140, name: 'bookmarks', title: 'Bookmarks', View: BookmarksPanel },
    { order: 150, name: 'info', title: 'Info', View: InfoPanel },
  ],
};
