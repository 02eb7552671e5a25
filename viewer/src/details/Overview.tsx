/** Where to start looking: the slowest frames and the heaviest zones, of the trace or of a range. */
import type { Scope } from '../api/common';
import { formatDuration, formatShare, formatTime } from '../base/format';
import type { Range } from '../base/time-window';
import { frameTitle } from '../framebar/FrameCard';
import { findSite, goToFrame, selectRange } from '../state/actions';
import { addBookmark } from '../state/bookmarks';
import { hasSamples } from '../state/sampling';
import { frameSetId } from '../state/selection';
import { mainBudget } from '../state/settings';
import { hasZones } from '../state/trace';
import { zoomTo } from '../state/view';
import { Answer } from '../widgets/Answer';
import { exactly, FrameTime, SiteName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { useQuery } from '../widgets/use-query';
import { HotFunctions } from './HotFunctions';
import { Line, Section } from './parts';

export function TopZones({ scope }: { scope: Scope }) {
  const query = { ...scope, sort: 'self_ns', descending: true, offset: 0, limit: 10 } as const;
  return (
    <Section title="Most self time">
      <Answer of={useQuery('statistics', query)}>
        {({ rows, self_ns: all }) =>
          rows.length === 0 ? (
            <p class="dim">No finished zone lies within this time.</p>
          ) : (
            rows.map(({ site, self_ns: self }) => (
              <Line
                share={self / all}
                values={[formatDuration(self), formatShare(self, all)]}
                points={{ site: site.id }}
                onOpen={() => findSite(site.id)}
              >
                <SiteName site={site} />
              </Line>
            ))
          )
        }
      </Answer>
    </Section>
  );
}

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
          onOpen={() => goToFrame(frame)}
        >
          {frameTitle(frame)}
        </Line>
      ))}
    </Section>
  );
}

function RangeFacts({ range }: { range: Range }) {
  const length = range.end - range.begin;
  return (
    <>
      <header>
        <h2>Selected range</h2>
        <IconButton icon="zoom" label="Zoom to range" shortcut="F" onClick={() => zoomTo(range)} />
        <IconButton icon="bookmark" label="Add a bookmark" shortcut="B" onClick={addBookmark} />
        <IconButton
          icon="close"
          label="Deselect"
          shortcut="Esc"
          onClick={() => selectRange(null)}
        />
      </header>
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
