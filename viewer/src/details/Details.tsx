/** The pane beside the timeline, about whatever is selected. */
import { formatTime } from '../base/format';
import type { Range } from '../base/time-window';
import { fromKinds, Slot } from '../plugin/kind';
import { selectRange } from '../state/actions';
import { addBookmark } from '../state/bookmarks';
import { selectedRange, shownStack } from '../state/selection';
import { detailsWidth, showDetails } from '../state/settings';
import { zoomTo } from '../state/view';
import { exactDuration } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { Splitter } from '../widgets/Splitter';
import { SelectionHeader } from './parts';
import { StackView } from './Stack';

function RangeFacts({ range }: { range: Range }) {
  return (
    <>
      <SelectionHeader title="Selected range" onDeselect={() => selectRange(null)}>
        <IconButton icon="zoom" label="Zoom to range" shortcut="F" onClick={() => zoomTo(range)} />
        <IconButton icon="bookmark" label="Add a bookmark" shortcut="B" onClick={addBookmark} />
      </SelectionHeader>
      <Facts
        of={[
          ['Time', exactDuration(range.end - range.begin)],
          ['From', formatTime(range.begin)],
          ['To', formatTime(range.end)],
        ]}
      />
    </>
  );
}

function Overview({ range }: { range: Range | null }) {
  const scope = { from: range?.begin, to: range?.end };
  return (
    <>
      {range ? (
        <RangeFacts range={range} />
      ) : (
        <header>
          <h2>Overview</h2>
        </header>
      )}
      <Slot of="overview" scope={scope} />
      {!range && (
        <p class="dim hint">
          Click a zone or a frame to see it here, or drag along the ruler to select a range. Press{' '}
          <kbd>?</kbd> for all keys.
        </p>
      )}
    </>
  );
}

function Selected() {
  if (shownStack.value) return <StackView {...shownStack.value} />;
  return (
    fromKinds((kind) => kind.details?.()).find(Boolean) ?? <Overview range={selectedRange.value} />
  );
}

export function Details() {
  const width = detailsWidth.value;
  return (
    showDetails.value && (
      <aside class="details" aria-label="Details" style={{ width: width ? `${width}px` : '' }}>
        <Splitter label="Width of the details" orientation="vertical" size={detailsWidth} />
        <div class="details-body">
          <Selected />
        </div>
      </aside>
    )
  );
}
