/** What the tooltip says about each kind of thing on the timeline. */
import type { Id } from '../api/common';
import { frameOf } from '../api/frames';
import { MOST_TRACKS_OF_A_MOMENT, ZONE_REPAIRED, ZONE_UNFINISHED } from '../api/timeline';
import * as format from '../base/format';
import { formatCount, formatDuration, formatTime, fullLocation, plural } from '../base/format';
import { FrameCard } from '../framebar/FrameCard';
import { zoneQuery } from '../state/selection';
import { trackName } from '../state/trace';
import { ZoneName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { useQuery } from '../widgets/use-query';
import type { Hit } from './hit';
import { LOCK_STATES } from './paint-events';
import { CoreCard, SampleCard, StackExcerpt, SpellCard, useScheduleFacts } from './SamplingCards';
import { useRest } from './use-rest';

type HitOf<Kind extends Hit['kind']> = Extract<Hit, { kind: Kind }>;

export function zoneCaveat(flags: number): string {
  if (flags & ZONE_UNFINISHED) return 'Unfinished: still open where the trace or its thread ends.';
  return flags & ZONE_REPAIRED ? 'Its end was missing or out of order, so Lapse placed it.' : '';
}

function ZoneCard({ hit }: { hit: HitOf<'zone'> }) {
  const asked = useQuery('zone', useRest(hit.place) ? zoneQuery(hit.place) : null);
  const zone = asked.current ? asked.data?.zone : undefined;
  const ifKnown = (ns?: number | null) => (typeof ns === 'number' ? formatDuration(ns) : '…');
  const schedule = useScheduleFacts(zone);
  const caveat = zoneCaveat(hit.item[5]);
  return (
    <>
      <h3>
        <ZoneName name={zone?.name ?? hit.name} color={hit.item[6] || hit.site.color} />
      </h3>
      <Facts
        of={[
          ['Time', formatDuration(hit.end - hit.begin)],
          ['Self time', ifKnown(zone?.self_ns)],
          ['Less overhead', zone?.less_overhead_ns !== null && ifKnown(zone?.less_overhead_ns)],
          ...schedule,
          ['Start', formatTime(hit.begin)],
          ['Function', hit.site.function],
          ['Source', fullLocation(hit.site)],
          ['Value', zone?.value],
          ['Text', zone?.text.slice(0, 400)],
        ]}
      />
      {caveat && <p class="caution">{caveat}</p>}
    </>
  );
}

function BandCard({ hit }: { hit: HitOf<'zone'> }) {
  return (
    <>
      <h3>{plural(hit.item[3], 'zone')}, too small to draw</h3>
      <Facts
        of={[
          ['Span', formatDuration(hit.end - hit.begin)],
          ['Longest', <ZoneName name={hit.site.name} color={hit.site.color} />],
        ]}
      />
      <p class="dim">Double-click to zoom in.</p>
    </>
  );
}

function LockCard({ hit: { track, lock, item, begin, end, at } }: { hit: HitOf<'lock'> }) {
  const asked = useQuery(
    'locks/moment',
    useRest([track, lock.id, at]) && item[2] === 1 ? { track, lock: lock.id, at } : null,
  );
  const moment = asked.current ? asked.data?.moment : null;
  const others = (ids: Id[] = []) =>
    ids
      .filter((id) => id !== track)
      .map(trackName)
      .join(', ') + (ids.length < MOST_TRACKS_OF_A_MOMENT ? '' : ', and perhaps more');
  const isFree = moment?.waiting && moment.holders.length === 0;
  const heldAt = !isFree && moment?.held_at;
  return (
    <>
      <h3>{lock.name}</h3>
      <Facts
        of={[
          [item[2] > 1 ? 'At worst' : 'State', LOCK_STATES[item[4]]],
          ['Merged', item[2] > 1 && plural(item[2], 'span')],
          ['Mode', moment?.shared && 'Shared'],
          ['Time', formatDuration(end - begin)],
          ['At', moment && formatTime(at)],
          [
            moment?.waiting ? 'Held by' : 'Shared with',
            isFree ? 'no thread at this moment' : others(moment?.holders),
          ],
          [moment?.waiting ? 'Also waiting' : 'Blocks', others(moment?.waiters)],
          ['Held at', heldAt && `${heldAt.name}, ${format.shortLocation(heldAt)}`],
          ['Declared at', fullLocation(lock)],
        ]}
      />
    </>
  );
}

function PointCard({ hit: { series, label, item } }: { hit: HitOf<'point'> }) {
  const [time, count, min, max, last, text] = item;
  const show = (value: number | null) => value !== null && format.formatValue(value, series.format);
  return (
    <>
      <h3>{label}</h3>
      <Facts
        of={[
          [count > 1 ? 'Last value' : 'Value', text ?? show(last)],
          ['Lowest', min !== max && show(min)],
          ['Highest', min !== max && show(max)],
          ['Points', count > 1 && formatCount(count)],
          ['At', formatTime(time)],
        ]}
      />
    </>
  );
}

function MarkCard({ hit: { item } }: { hit: HitOf<'mark'> }) {
  const [time, count, severity, , text, stack] = item;
  return (
    <>
      <h3>{text}</h3>
      <Facts
        of={[
          ['Kind', format.severityName(severity)],
          ['At', formatTime(time)],
          ['Nearby', count > 1 && `${formatCount(count - 1)} more`],
        ]}
      />
      <StackExcerpt stack={stack ?? 0} />
    </>
  );
}

const STATES = {
  suspended: 'Recording was suspended',
  gap: 'Data was lost: the pool was full',
  stall: 'The thread waited for room in the pool',
  missing: 'The file was cut short: this row has no data from here on',
  attach: 'The recording attached here',
  exit: 'Ended',
  crash: 'Crashed',
};

function StateCard({ hit: { item } }: { hit: HitOf<'state'> }) {
  const [begin, end, kind, amount, text, stack] = item;
  return (
    <>
      <h3>{STATES[kind]}</h3>
      <Facts
        of={[
          ['At', formatTime(begin)],
          ['Time', end > begin && formatDuration(end - begin)],
          ['Zones and events lost', kind === 'gap' && formatCount(amount)],
          ['Signal', kind === 'crash' && amount],
          ['Open zones', text],
        ]}
      />
      <StackExcerpt stack={stack ?? 0} />
    </>
  );
}

export function HitCard({ hit }: { hit: Hit }) {
  switch (hit.kind) {
    case 'time':
      return <>{formatTime(hit.begin)}</>;
    case 'zone':
      return hit.item[3] > 1 ? <BandCard hit={hit} /> : <ZoneCard hit={hit} />;
    case 'frame': {
      const [begin, end, count, number, flags] = hit.item;
      if (count === 1) return <FrameCard frame={frameOf(number, begin, end, flags)} among={1} />;
      return <h3>{`${plural(count, 'frame')} in ${formatDuration(end - begin)}`}</h3>;
    }
    case 'mark':
      return <MarkCard hit={hit} />;
    case 'sample':
      return <SampleCard item={hit.item} />;
    case 'spell':
      return <SpellCard item={hit.item} />;
    case 'core':
      return <CoreCard label={hit.label} item={hit.item} />;
    case 'lock':
      return <LockCard hit={hit} />;
    case 'point':
      return <PointCard hit={hit} />;
    case 'state':
      return <StateCard hit={hit} />;
  }
}
