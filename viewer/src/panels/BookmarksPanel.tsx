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
import { IGNORING_REPEATS, TextField } from '../widgets/controls';
import { IconButton } from '../widgets/Icon';
import { type Column, column, Table } from '../widgets/Table';
import { Toolbar } from './parts';

const COLUMNS: Column<Bookmark>[] = [
  column.text('Name', { width: 280 }, (row) => (
    <TextField
      key={row.id}
      label="Name"
      value={row.name}
      onChange={(name) => renameBookmark(row, name)}
    />
  )),
  column.number('Start', { width: 140 }, ({ begin }) => formatTime(begin)),
  column.duration('Length', ({ begin, end }) => end - begin),
  column.text('', { width: 40, grow: 1 }, (row) => (
    <span {...IGNORING_REPEATS} onClick={(event) => event.stopPropagation()}>
      <IconButton icon="close" label="Remove" onClick={() => removeBookmark(row)} />
    </span>
  )),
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
        <Table label="Bookmarks" rows={shown} columns={COLUMNS} onOpen={(row) => visitRange(row)} />
      )}
    </>
  );
}
