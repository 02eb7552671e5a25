/** Why the selected frame took as long as it did, in brief. The Frames panel has it in full. */
import type { FrameExplanation } from '../api/frames';
import { formatDifference, formatDuration, formatRate, formatTime } from '../base/format';
import { frameTitle } from '../framebar/FrameCard';
import { goToZone, selectRange } from '../state/actions';
import { frameSetId } from '../state/selection';
import { Answer } from '../widgets/Answer';
import { FrameTime, SiteName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { useQuery } from '../widgets/use-query';
import { TopZones } from './Overview';
import { Line, Section } from './parts';

const MAIN_CAUSES = 6;

function Explained({ frame, typical_ns: typical, causes }: FrameExplanation) {
  const duration = frame.end - frame.begin;
  const slower = causes.filter((cause) => cause.excess_ns > 0).slice(0, MAIN_CAUSES);
  const most = Math.max(...slower.map((cause) => cause.excess_ns));
  return (
    <>
      <header>
        <h2>{frameTitle(frame)}</h2>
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
              <FrameTime ns={duration} /> <span class="dim">{formatRate(duration)}</span>
            </>,
          ],
          ['Typical frame', formatDuration(typical)],
          ['Difference', formatDifference(duration - typical)],
          ['Start', formatTime(frame.begin)],
        ]}
      />
      <Section title="Slower than in a typical frame">
        {slower.length === 0 && <p class="dim">No zone took longer than it usually does.</p>}
        {slower.map(({ site, excess_ns: excess, longest }) => (
          <Line
            key={site.id}
            share={excess / most}
            values={[formatDifference(excess)]}
            points={{ site: site.id }}
            onOpen={() => longest && goToZone(longest)}
          >
            <SiteName site={site} />
          </Line>
        ))}
      </Section>
      <TopZones scope={{ from: frame.begin, to: frame.end }} />
    </>
  );
}

export function FrameView({ number }: { number: number }) {
  return (
    <Answer of={useQuery('frames/explain', { set: frameSetId.value, number })}>
      {(explanation) => <Explained {...explanation} />}
    </Answer>
  );
}
