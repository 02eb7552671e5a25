import { formatTime } from '../base/format';
import { visitRange } from '../state/actions';
import {
  addBookmark,
  type Bookmark,
  bookmarks,
  lastRemoved,
  removeBookmark,
  renameBookmark,
  undoRemoval,
} from '../state/bookmarks';
import { timeScope } from '../state/selection';
import { Empty } from '../widgets/Answer';
import { durationColumn } from '../widgets/cells';
import { TextField } from '../widgets/controls';
import { IconButton } from '../widgets/Icon';
import { IGNORING_REPEATS } from '../widgets/repeats';
import { type Column, listed, Table } from '../widgets/Table';
import { Toolbar } from './parts';

const COLUMNS: Column<Bookmark>[] = [
  {
    title: 'Name',
    width: 280,
    cell: (row) => (
      <TextField
        key={row.id}
        label="Name"
        value={row.name}
        onChange={(name) => renameBookmark(row, name)}
      />
    ),
  },
  { title: 'Start', width: 140, numeric: true, cell: ({ begin }) => formatTime(begin) },
  durationColumn('Length', ({ begin, end }) => end - begin),
  {
    title: '',
    width: 40,
    grow: 1,
    cell: (row) => (
      <span {...IGNORING_REPEATS} onClick={(event) => event.stopPropagation()}>
        <IconButton icon="close" label="Remove" onClick={() => removeBookmark(row)} />
      </span>
    ),
  },
];

export function BookmarksPanel() {
  const { from = -Infinity, to = Infinity } = timeScope.value;
  const shown = bookmarks.value.filter(({ begin, end }) => begin >= from && end <= to);
  return (
    <>
      <Toolbar limits="time">
        <button onClick={addBookmark}>Add bookmark</button>
        {lastRemoved.value && (
          <>
            <span class="dim" role="status">
              Removed <bdi>{lastRemoved.value.name}</bdi>
            </span>
            <button onClick={undoRemoval}>Undo</button>
          </>
        )}
      </Toolbar>
      {shown.length === 0 ? (
        <Empty
          title={bookmarks.value.length > 0 ? 'No bookmarks within the selection' : 'No bookmarks'}
        >
          Press <kbd>B</kbd> to mark the selection, or what is in view. Bookmarks come back when you
          open this trace again.
        </Empty>
      ) : (
        <Table
          label="Bookmarks"
          rows={listed(shown)}
          columns={COLUMNS}
          onOpen={(row) => visitRange(row)}
        />
      )}
    </>
  );
}
