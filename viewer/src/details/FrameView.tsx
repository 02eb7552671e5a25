/** Why the selected frame took as long as it did, in brief. The Frames panel has it in full. */
import type { FrameCause, FrameExplanation } from '../api/frames';
import {
  formatCount,
  plural,
  formatDifference,
  formatDuration,
  formatRate,
  formatTime,
} from '../base/format';
import { frameTitle } from '../framebar/FrameCard';
import { goToZone, selectRange } from '../state/actions';
import { frameSetId } from '../state/selection';
import { trackName } from '../state/trace';
import { Answer } from '../widgets/Answer';
import { FrameTime, SiteName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { useQuery } from '../widgets/use-query';
import { HotFunctions } from './HotFunctions';
import { Line, Section, SelectionHeader } from './parts';
import { TopZones } from './TopZones';

const MAIN_CAUSES = 6;

export function reasonFor(cause: FrameCause): string {
  const reason = {
    slower: `Usually ${formatDuration(cause.typical_self_ns)}`,
    more_calls: `${plural(cause.count, 'call')}, usually ${formatCount(cause.typical_count)}`,
    one_call: `One of its ${plural(cause.count, 'call')} was slow`,
    unusual: 'Not in a typical frame',
    outside_zones: 'Time outside any zone',
    children: 'Spread over the zones inside it',
  }[cause.kind];
  if (cause.on_frame_thread) return reason;
  return `${reason}, on ${cause.longest ? trackName(cause.longest.track) : 'another thread'}`;
}

function Explained({ frame, typical_ns: typical, causes }: FrameExplanation) {
  const duration = frame.end - frame.begin;
  const slower = causes.filter((cause) => cause.excess_ns > 0).slice(0, MAIN_CAUSES);
  const most = Math.max(...slower.map((cause) => cause.excess_ns));
  return (
    <>
      <SelectionHeader title={frameTitle(frame)} onDeselect={() => selectRange(null)} />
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
      <Section title={duration > 1.1 * typical ? 'Why it took longer' : 'Against a typical frame'}>
        {slower.length === 0 && <p class="dim">No zone took longer than it usually does.</p>}
        {slower.map((cause) => (
          <>
            <Line
              share={cause.excess_ns / most}
              values={[formatDifference(cause.excess_ns)]}
              points={cause.site.id ? { site: cause.site.id } : null}
              onOpen={() => cause.longest && goToZone(cause.longest)}
            >
              <SiteName site={cause.site.id ? cause.site : null} />
            </Line>
            <p class="dim reason">{reasonFor(cause)}</p>
          </>
        ))}
      </Section>
      <TopZones scope={{ from: frame.begin, to: frame.end }} />
      <HotFunctions scope={{ from: frame.begin, to: frame.end }} />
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
