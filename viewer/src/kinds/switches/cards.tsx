/** What tooltips say about cores, and about running and waiting. */
import { computed } from '@preact/signals';
import type { CoreNumber, Cores, Ns } from '../../api/common';
import { formatCount, formatDuration, formatTime } from '../../base/format';
import { fullTrackName, summary } from '../../state/trace';
import { durationShare } from '../../widgets/cells';
import { type Fact, Facts } from '../../widgets/Facts';
import { useQuery } from '../../widgets/queries';
import { stateFacts } from '../../widgets/states';
import type { ZoneDetails } from '../zones/api';
import { zoneQuery } from '../zones/state';
import { RUNNING, type ScheduleItem } from './api';

const STATES = ['Running', 'Preempted', 'Blocked', 'Waiting'];

export const hasSwitches = computed(() => summary.value?.has_switches ?? false);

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

const part = (ns: Ns, whole: Ns) => ns > 0 && durationShare(ns, whole);

/** How long a zone ran and waited, and on which core, as far as the trace tells. */
export function useScheduleFacts(zone: ZoneDetails | null | undefined): Fact[] {
  const asked = useQuery('zone/running', zone && hasSwitches.value ? zoneQuery(zone) : null);
  const times = asked.current ? asked.data : undefined;
  if (!zone) return [];
  const whole = zone.end - zone.begin;
  if (!times || times.unknown_ns === whole) return [coreFact(zone, 0)];
  return [...stateFacts(times.states), coreFact(times, times.migrations)];
}

export function IntervalCard({ item }: { item: ScheduleItem }) {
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
