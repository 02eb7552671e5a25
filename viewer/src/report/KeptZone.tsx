/** The selected zone, as far as its tile tells. A report has no answers about single zones. */
import type { TrackSpan } from '../api/common';
import { formatTime, fullLocation, shortLocation } from '../base/format';
import { Section, SelectionHeader } from '../details/parts';
import { Source } from '../details/Source';
import { zoneName, zoneTiles } from '../kinds/zones/paint';
import { zoneCaveat } from '../kinds/zones/parts';
import { selectedSpan } from '../state/selection';
import { trackName } from '../state/trace';
import { view, zoomTo } from '../state/view';
import { timelineWidth } from '../timeline/interaction';
import { exactDuration, ZoneName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { outline } from './outline';

function findZone({ track, depth, begin, end }: TrackSpan) {
  for (const { data } of zoneTiles.pieces(track, view.value, timelineWidth.value)) {
    const item = data.byDepth[depth]?.find((it) => it[1] === begin && it[2] === end && it[3] === 1);
    const site = item && data.sites.get(item[4]);
    if (site) return { site, name: zoneName(item, data), color: item[6], flags: item[5] };
  }
  return undefined;
}

/** It stays known while the view moves away from it. */
let last: { place: TrackSpan; zone: ReturnType<typeof findZone> } | undefined;

export function KeptZone({ place }: { place: TrackSpan }) {
  if (last?.place !== place || !last.zone) last = { place, zone: findZone(place) };
  const { zone } = last;
  return (
    <>
      <SelectionHeader
        title={zone ? <ZoneName name={zone.name} color={zone.color || zone.site.color} /> : 'Zone'}
        onDeselect={() => (selectedSpan.value = null)}
      >
        <IconButton icon="zoom" label="Zoom to zone" shortcut="F" onClick={() => zoomTo(place)} />
      </SelectionHeader>
      <Facts
        of={[
          ['Time', exactDuration(place.end - place.begin)],
          ['Start', formatTime(place.begin)],
          ['Thread', trackName(place.track)],
          ['Function', zone?.site.function],
          [
            'Source',
            zone?.site.file && (
              <span title={fullLocation(zone.site)}>{shortLocation(zone.site)}</span>
            ),
          ],
        ]}
      />
      {zone && <p class="caution">{zoneCaveat(zone.flags)}</p>}
      {zone && zone.site.line > 0 && outline().with_sources && (
        <Section title="Source">
          <Source site={zone.site} />
        </Section>
      )}
    </>
  );
}
