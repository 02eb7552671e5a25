/** Where to start looking: the slowest frames and the heaviest zones, of the trace or of a range. */
import type { Scope } from '../api/common';
import { formatCount, formatDuration, formatTime } from '../base/format';
import type { Range } from '../base/time-window';
import { frameTitle } from '../framebar/FrameCard';
import { findSite, selectRange, visitFrame } from '../state/actions';
import { addBookmark } from '../state/bookmarks';
import { hasSamples } from '../state/sampling';
import { frameSetId } from '../state/selection';
import { mainBudget } from '../state/settings';
import { hasZones } from '../state/trace';
import { zoomTo } from '../state/view';
import { hasUnfinishedZones } from '../state/warnings';
import { exactly, FrameTime, SiteName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { useQuery } from '../widgets/use-query';
import { HotFunctions } from './HotFunctions';
import { Line, Section, SelectionHeader } from './parts';
import { TopZones } from './TopZones';

const MOST_UNFINISHED = 5;

function SlowestFrames({ scope }: { scope: Scope }) {
  const query = { ...scope, set: frameSetId.value, budget_ns: mainBudget.value, limit: 5 };
  const { data } = useQuery('frames/statistics', query.set ? query : null);
  if (!data?.worst.length) return null;
  return (
    <Section title="Slowest frames">
      {data.worst.map((frame) => (
        <Line
          share={(frame.end - frame.begin) / data.max_ns}
          values={[<FrameTime ns={frame.end - frame.begin} />]}
          onOpen={() => visitFrame(frame)}
        >
          {frameTitle(frame)}
        </Line>
      ))}
    </Section>
  );
}

/** Where a program hung, or what it was doing when it ended. */
function UnfinishedZones({ scope }: { scope: Scope }) {
  const query = {
    ...scope,
    sort: 'unfinished',
    descending: true,
    offset: 0,
    limit: MOST_UNFINISHED + 1,
  } as const;
  const rows = useQuery('statistics', query).data?.rows.filter((row) => row.unfinished > 0) ?? [];
  if (rows.length === 0) return null;
  return (
    <Section title="Unfinished zones">
      {rows.slice(0, MOST_UNFINISHED).map(({ site, unfinished }) => (
        <Line values={[formatCount(unfinished)]} onOpen={() => findSite(site)}>
          <SiteName site={site} />
        </Line>
      ))}
      {rows.length > MOST_UNFINISHED && <p class="dim">Statistics lists the others.</p>}
    </Section>
  );
}

function RangeFacts({ range }: { range: Range }) {
  const length = range.end - range.begin;
  return (
    <>
      <SelectionHeader title="Selected range" onDeselect={() => selectRange(null)}>
        <IconButton icon="zoom" label="Zoom to range" shortcut="F" onClick={() => zoomTo(range)} />
        <IconButton icon="bookmark" label="Add a bookmark" shortcut="B" onClick={addBookmark} />
      </SelectionHeader>
      <Facts
        of={[
          [
            'Time',
            <>
              {formatDuration(length)} <span class="dim">{length >= 1000 && exactly(length)}</span>
            </>,
          ],
          ['From', formatTime(range.begin)],
          ['To', formatTime(range.end)],
        ]}
      />
    </>
  );
}

export function Overview({ range }: { range: Range | null }) {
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
      <SlowestFrames scope={scope} />
      {(hasZones.value || !hasSamples.value) && <TopZones scope={scope} />}
      {hasUnfinishedZones.value && <UnfinishedZones scope={scope} />}
      <HotFunctions scope={scope} />
      {!range && (
        <p class="dim hint">
          Click a zone or a frame to see it here, or drag along the ruler to select a range. Press{' '}
          <kbd>?</kbd> for all keys.
        </p>
      )}
    </>
  );
}
