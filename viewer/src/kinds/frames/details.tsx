/** Why the selected frame took as long as it did, in brief. The Frames panel has it in full. */
import type { Scope } from '../../api/common';
import {
  formatCount,
  formatDifference,
  formatDuration,
  formatRate,
  formatTime,
  plural,
} from '../../base/format';
import { ListItem, Section, SelectionHeader } from '../../details/parts';
import { Slot } from '../../plugin/kind';
import { goToSpan, leaveRange } from '../../state/actions';
import { trackName } from '../../state/trace';
import { Answer } from '../../widgets/Answer';
import { SiteName, withRemark } from '../../widgets/cells';
import { Facts } from '../../widgets/Facts';
import { useQuery } from '../../widgets/queries';
import { TopZones } from '../zones/overview';
import { pointingAt, zonesOf } from '../zones/state';
import type { FrameCause, FrameExplanation } from './api';
import { FrameLength, FrameTime, frameTitle, whyLeftOut } from './FrameCard';
import { frameSetId, mainBudget, visitFrame } from './state';

declare module '../../plugin/kind' {
  interface Slots {
    aboveFrameFacts: { frame: FrameExplanation };
    belowFrameFacts: { frame: FrameExplanation };
    frameDetails: { scope: Scope };
  }
}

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
          <ListItem
            share={cause.excess_ns / most}
            values={[formatDifference(cause.excess_ns)]}
            onPoint={pointingAt(cause.site.id ? zonesOf(cause.site) : null)}
            onOpen={() => cause.longest && goToSpan(cause.longest)}
          >
            <SiteName site={cause.site.id ? cause.site : null} />
          </ListItem>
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
      <Slot of="aboveFrameFacts" frame={explanation} />
      <Facts
        of={[
          ['Time', withRemark(<FrameLength frame={frame} />, !interrupted && formatRate(duration))],
          ['Left out', whyLeftOut(frame)],
          ['Typical frame', formatDuration(typical)],
          ['Difference', !interrupted && formatDifference(duration - typical)],
          ['Start', formatTime(frame.begin)],
        ]}
      />
      <Slot of="framePicture" frame={frame} />
      {!interrupted && <Causes {...explanation} />}
      <Slot of="belowFrameFacts" frame={explanation} />
      <TopZones scope={{ from: frame.begin, to: frame.end }} />
      <Slot of="frameDetails" scope={{ from: frame.begin, to: frame.end }} />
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

export function SlowestFrames({ scope }: { scope: Scope }) {
  const query = { ...scope, set: frameSetId.value, budget_ns: mainBudget.value, limit: 5 };
  const { data } = useQuery('frames/statistics', query.set ? query : null);
  if (!data?.worst.length) return null;
  return (
    <Section title="Slowest frames">
      {data.worst.map((frame) => (
        <ListItem
          share={(frame.end - frame.begin) / data.max_ns}
          values={[<FrameTime ns={frame.end - frame.begin} />]}
          onOpen={() => visitFrame(frame)}
        >
          {frameTitle(frame)}
        </ListItem>
      ))}
    </Section>
  );
}
