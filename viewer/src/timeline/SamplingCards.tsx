/** What tooltips say about samples, stacks, cores, and running and waiting. */
import {
  type CoreNumber,
  type Cores,
  RUNNING,
  type SampleItem,
  type ScheduleItem,
  type StackId,
} from '../api/sampling';
import type { ZoneDetails } from '../api/zones';
import { formatCount, formatDuration, formatShare, formatTime, plural } from '../base/format';
import { hasSwitches } from '../state/sampling';
import { zoneQuery } from '../state/selection';
import { fullTrackName } from '../state/trace';
import { CallName, CallLocation } from '../widgets/calls';
import { type Fact, Facts } from '../widgets/Facts';
import { useQuery } from '../widgets/use-query';
import { useRest } from './use-rest';

const CALLS_IN_TOOLTIP = 8;
const STATES = ['Running', 'Preempted', 'Blocked', 'Waiting'];

const coreText = (core: CoreNumber) => (core < 0 ? '?' : String(core));

function coreFact({ begin_core: begin, end_core: end }: Cores, migrations: number): Fact {
  if (begin < 0 && end < 0) return ['Core', null];
  if (migrations === 0 && (begin === end || begin < 0 || end < 0))
    return ['Core', String(Math.max(begin, end))];
  const times = migrations > 1 ? ` ${formatCount(migrations)} times` : '';
  return [
    'Core',
    <span class="migrated">{`${coreText(begin)} → ${coreText(end)}, migrated${times}`}</span>,
  ];
}

const part = (ns: number, whole: number) =>
  ns > 0 && (
    <>
      {formatDuration(ns)} <span class="dim">{formatShare(ns, whole)}</span>
    </>
  );

/** How long a zone ran and waited, and on which core, as far as the trace tells. */
export function useScheduleFacts(zone: ZoneDetails | null | undefined): Fact[] {
  const asked = useQuery('zone/running', zone && hasSwitches.value ? zoneQuery(zone) : null);
  const times = asked.current ? asked.data : undefined;
  if (!zone) return [];
  const whole = zone.end - zone.begin;
  if (!times || times.unknown_ns === whole) return [coreFact(zone, 0)];
  return [
    ['Running', part(times.running_ns, whole)],
    ['Preempted', part(times.preempted_ns, whole)],
    ['Blocked', part(times.blocked_ns, whole)],
    ['Waiting', part(times.waiting_ns - times.preempted_ns - times.blocked_ns, whole)],
    ['Not recorded', part(times.unknown_ns, whole)],
    coreFact(times, times.migrations),
  ];
}

export function StackExcerpt({ stack }: { stack: StackId }) {
  const asked = useQuery('stack', useRest([stack]) && stack ? { id: stack } : null);
  const calls = asked.current ? asked.data?.calls : undefined;
  if (!calls) return null;
  const more = calls.length - CALLS_IN_TOOLTIP;
  return (
    <>
      <ol class="stack-excerpt">
        {calls.slice(0, CALLS_IN_TOOLTIP).map((call) => (
          <li>
            <CallName call={call} />
            <CallLocation call={call} />
          </li>
        ))}
      </ol>
      <p class="dim">
        {more > 0
          ? `Click for ${formatCount(more)} more, and the source.`
          : 'Click for the source.'}
      </p>
    </>
  );
}

export function SampleCard({ item: [time, count, stack] }: { item: SampleItem }) {
  return (
    <>
      <h3>{count > 1 ? `First of ${plural(count, 'sample')}` : 'Sample'}</h3>
      <Facts of={[['At', formatTime(time)]]} />
      <StackExcerpt stack={stack} />
    </>
  );
}

export function SpellCard({ item }: { item: ScheduleItem }) {
  const [begin, end, count, state, running, preempted, migrations, core, , instead] = item;
  const whole = end - begin;
  const single: Fact[] = [
    ['Time', formatDuration(whole)],
    [
      state === RUNNING ? 'Core' : 'Left core',
      migrations > 0 ? <span class="migrated">{core}, migrated</span> : core >= 0 && String(core),
    ],
    ['Ran instead', instead],
  ];
  const merged: Fact[] = [
    ['Span', formatDuration(whole)],
    ['Running', part(running, whole)],
    ['Preempted', part(preempted, whole)],
    ['Migrations', migrations > 0 && <span class="migrated">{formatCount(migrations)}</span>],
  ];
  return (
    <>
      <h3>{count > 1 ? `${formatCount(count)} switches, too close to draw` : STATES[state]}</h3>
      <Facts of={[...(count > 1 ? merged : single), ['Start', formatTime(begin)]]} />
    </>
  );
}

export function CoreCard({ label, item }: { label: string; item: ScheduleItem }) {
  const [begin, end, count, , running, , migrations, , thread, instead] = item;
  const name = thread ? fullTrackName(thread) : 'Other programs';
  return (
    <>
      <h3>{count > 1 ? `${formatCount(count)} turns, too short to draw` : name}</h3>
      <Facts
        of={[
          ['On', label],
          [count > 1 ? 'Span' : 'Time', formatDuration(end - begin)],
          ['Running', count > 1 && part(running, end - begin)],
          ['Longest', count > 1 && name],
          ['First of them', instead],
          ['Migrations', migrations > 0 && <span class="migrated">{formatCount(migrations)}</span>],
          ['Start', formatTime(begin)],
        ]}
      />
    </>
  );
}
