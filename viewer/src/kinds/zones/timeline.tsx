/** What the timeline says about zones. */
import { computed } from '@preact/signals';
import type { Site, TrackSpan } from '../../api/common';
import { formatDuration, formatTime, fullLocation, plural } from '../../base/format';
import { isReport } from '../../net/kept/parts';
import { DEPTH_HEIGHT, type Hit, type TrackRow } from '../../plugin/kind';
import { selectedSpan } from '../../state/selection';
import { view } from '../../state/view';
import type { Scene } from '../../tiles/scene';
import { timelineWidth } from '../../timeline/interaction';
import { ZoneName } from '../../widgets/cells';
import { Facts } from '../../widgets/Facts';
import type { Point } from '../../widgets/gestures';
import { useDebounced, useQuery } from '../../widgets/queries';
import type { ZoneItem } from './api';
import { fineMarks, zoneName, zoneTiles } from './paint';
import { useKindsFacts, zoneCaveat } from './parts';
import { zoneQuery } from './state';

interface CardProps {
  span: TrackSpan;
  name: string;
  site: Site;
  item: ZoneItem;
}

function ZoneCard({ span, name, site, item }: CardProps) {
  const asked = useQuery('zone', useDebounced(span) ? zoneQuery(span) : null);
  const zone = asked.current ? asked.data?.zone : undefined;
  const ifKnown = (ns?: number | null) =>
    typeof ns === 'number' ? formatDuration(ns) : !isReport && '…';
  const others = useKindsFacts(zone);
  const caveat = zoneCaveat(item[5]);
  return (
    <>
      <h3>
        <ZoneName name={zone?.name ?? name} color={item[6] || site.color} />
      </h3>
      <Facts
        of={[
          ['Time', formatDuration(span.end - span.begin)],
          ['Self time', ifKnown(zone?.self_ns)],
          ['Less overhead', zone?.less_overhead_ns !== null && ifKnown(zone?.less_overhead_ns)],
          ...others,
          ['Start', formatTime(span.begin)],
          ['Function', site.function],
          ['Source', fullLocation(site)],
          ['Value', zone?.value],
          ['Text', zone?.text.slice(0, 400)],
        ]}
      />
      {caveat && <p class="caution">{caveat}</p>}
    </>
  );
}

function BandCard({ span, site, item }: CardProps) {
  return (
    <>
      <h3>{plural(item[3], 'zone')}, too small to draw</h3>
      <Facts
        of={[
          ['Span', formatDuration(span.end - span.begin)],
          ['Longest', <ZoneName name={site.name} color={site.color} />],
        ]}
      />
      <p class="dim">Double-click to zoom in.</p>
    </>
  );
}

export function hitZone(scene: Scene, row: TrackRow, { x, y }: Point): Hit | undefined {
  const depth = Math.floor(y / DEPTH_HEIGHT);
  const zones = depth < row.depths ? scene.dataAt(zoneTiles, row.id, scene.time(x)) : undefined;
  const item = scene.nearest(zones?.byDepth[depth], x, ([, begin, end]) => [begin, end]);
  const site = item && zones?.sites.get(item[4]);
  if (!zones || !item || !site) return undefined;
  const [span, merged] = [{ track: row.id, depth, begin: item[1], end: item[2] }, item[3] > 1];
  const Card = merged ? BandCard : ZoneCard;
  const card = <Card span={span} name={zoneName(item, zones)} site={site} item={item} />;
  return { ...span, span, merged, card, select: () => merged || (selectedSpan.value = span) };
}

const markedCost = computed(() => fineMarks(timelineWidth.value / view.value.span).cost);
const markedStep = computed(() => fineMarks(timelineWidth.value / view.value.span).resolution);

export function FineMarksKey() {
  return (
    <>
      {markedCost.value > 0 && (
        <span class="key-overhead">Profiler overhead {formatDuration(markedCost.value)}</span>
      )}
      {markedStep.value > 0 && (
        <span class="key-resolution">Timer resolution {formatDuration(markedStep.value)}</span>
      )}
    </>
  );
}
