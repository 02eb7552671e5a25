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
import { FrameLength, frameTitle, whyLeftOut } from '../framebar/FrameCard';
import { goToZone, leaveRange } from '../state/actions';
import { frameSetId, zonesOf } from '../state/selection';
import { trackName } from '../state/trace';
import { Answer } from '../widgets/Answer';
import { SiteName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { useQuery } from '../widgets/use-query';
import { HotFunctions } from './HotFunctions';
import { Line, Section, SelectionHeader } from './parts';
import { TopZones } from './TopZones';

const MAIN_CAUSES = 6;

export function reasonFor(cause: FrameCause): string {
  const reason = {
    slower: `Usually ${formatDuration(cause.typical_self_ns)} of self time`,
    more_calls: `${plural(cause.count, 'call')}, usually ${formatCount(cause.typical_count)}`,
    one_call: `One of its ${plural(cause.count, 'call')} was slow`,
    unusual: 'Not in a typical frame',
    outside_zones: 'Time outside any zone',
    discarded_children: 'Time in its discarded children',
    children: 'Spread over the zones inside it',
  }[cause.kind];
  if (cause.on_frame_thread) return reason;
  if (cause.threads > 1) return `${reason}, summed over ${plural(cause.threads, 'other thread')}`;
  return `${reason}, on ${cause.longest ? trackName(cause.longest.track) : 'another thread'}`;
}

function Causes({ frame, typical_ns: typical, known_until: known, causes }: FrameExplanation) {
  const duration = frame.end - frame.begin;
  const slower = causes.filter((cause) => cause.excess_ns > 0).slice(0, MAIN_CAUSES);
  const most = Math.max(...slower.map((cause) => cause.excess_ns));
  return (
    <Section title={duration > 1.1 * typical ? 'Why it took longer' : 'Against a typical frame'}>
      {known !== undefined && (
        <p class="dim">The file lacks this thread's zones after {formatTime(known)}.</p>
      )}
      {known === undefined && slower.length === 0 && (
        <p class="dim">No zone took longer than it usually does.</p>
      )}
      {slower.map((cause) => (
        <>
          <Line
            share={cause.excess_ns / most}
            values={[formatDifference(cause.excess_ns)]}
            points={cause.site.id ? zonesOf(cause.site) : null}
            onOpen={() => cause.longest && goToZone(cause.longest)}
          >
            <SiteName site={cause.site.id ? cause.site : null} />
          </Line>
          <p class="dim reason">{reasonFor(cause)}</p>
        </>
      ))}
    </Section>
  );
}

function Explained(explanation: FrameExplanation) {
  const { frame, typical_ns: typical } = explanation;
  const duration = frame.end - frame.begin;
  const interrupted = frame.left_out && !frame.startup;
  return (
    <>
      <SelectionHeader title={frameTitle(frame)} onDeselect={leaveRange} />
      <Facts
        of={[
          [
            'Time',
            <>
              <FrameLength frame={frame} />{' '}
              <span class="dim">{!interrupted && formatRate(duration)}</span>
            </>,
          ],
          ['Left out', whyLeftOut(frame)],
          ['Typical frame', formatDuration(typical)],
          ['Difference', !interrupted && formatDifference(duration - typical)],
          ['Start', formatTime(frame.begin)],
        ]}
      />
      {!interrupted && <Causes {...explanation} />}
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
