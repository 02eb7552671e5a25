import { formatTime } from '../base/format';
import { goToRange } from '../state/actions';
import {
  addBookmark,
  type Bookmark,
  bookmarks,
  removeBookmark,
  renameBookmark,
} from '../state/bookmarks';
import { Empty } from '../widgets/Answer';
import { durationColumn } from '../widgets/cells';
import { TextField } from '../widgets/controls';
import { IconButton } from '../widgets/Icon';
import { type Column, listed, Table } from '../widgets/Table';
import { Toolbar } from './parts';

const COLUMNS: Column<Bookmark>[] = [
  {
    title: 'Name',
    width: 280,
    cell: (row) => (
      <TextField label="Name" value={row.name} onChange={(name) => renameBookmark(row, name)} />
    ),
  },
  { title: 'Start', width: 140, numeric: true, cell: ({ begin }) => formatTime(begin) },
  durationColumn('Length', ({ begin, end }) => end - begin),
  {
    title: '',
    width: 40,
    grow: 1,
    cell: (row) => (
      <span onClick={(event) => event.stopPropagation()}>
        <IconButton icon="close" label="Remove" onClick={() => removeBookmark(row)} />
      </span>
    ),
  },
];

export function BookmarksPanel() {
  return (
    <>
      <Toolbar>
        <button onClick={addBookmark}>Add bookmark</button>
      </Toolbar>
      {bookmarks.value.length === 0 ? (
        <Empty title="No bookmarks">
          Press <kbd>B</kbd> to mark the selection, or what is in view. Bookmarks come back when you
          open this trace again.
        </Empty>
      ) : (
        <Table
          label="Bookmarks"
          rows={listed(bookmarks.value)}
          columns={COLUMNS}
          onOpen={(row) => goToRange(row)}
        />
      )}
    </>
  );
}
