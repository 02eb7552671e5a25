/** All about the selected zone. */
import { useState } from 'preact/hooks';
import type { TrackSpan } from '../../api/common';
import {
  formatCount,
  formatDuration,
  formatShare,
  formatTime,
  fullLocation,
  shortLocation,
} from '../../base/format';
import { ListItem, Section, SelectionHeader } from '../../details/parts';
import { Source } from '../../details/Source';
import { Stack } from '../../details/Stack';
import { Slot } from '../../plugin/kind';
import { goToSpan, selectRange } from '../../state/actions';
import { attempt } from '../../state/overlays';
import { selectedSpan } from '../../state/selection';
import { trackName } from '../../state/trace';
import { zoomTo } from '../../state/view';
import { Answer, Empty } from '../../widgets/Answer';
import { durationShare, exactDuration, SiteName, ZoneName } from '../../widgets/cells';
import { Link } from '../../widgets/controls';
import { Facts } from '../../widgets/Facts';
import { IconButton } from '../../widgets/Icon';
import { useQuery } from '../../widgets/queries';
import type { ZoneDetails, ZoneStep } from './api';
import { useKindsFacts, zoneCaveat } from './parts';
import { findZones, pointingAt, stepZone, zoneQuery } from './state';

const NEAREST_PARENTS = 5;

interface Props {
  zone: ZoneDetails;
}

function Buttons({ zone }: Props) {
  const step = (to: ZoneStep | 'parent', disabled = false) => ({
    disabled,
    onClick: () => attempt(stepZone(to)),
  });
  const runTimeName = zone.name === zone.site.name ? undefined : zone.name;
  return (
    <div class="buttons">
      <IconButton icon="zoom" label="Zoom to zone" shortcut="F" onClick={() => zoomTo(zone)} />
      <IconButton
        icon="range"
        label="Select its time"
        shortcut="R"
        onClick={() => selectRange(zone)}
      />
      <IconButton
        icon="chart"
        label="Find all of its kind"
        onClick={() => findZones({ site: zone.site.id, name: runTimeName })}
      />
      <span class="spacer" />
      <IconButton icon="up" label="Parent" shortcut="↑" {...step('parent', zone.depth === 0)} />
      <IconButton
        icon="down"
        label="First child"
        shortcut="↓"
        {...step('child', zone.descendants === 0)}
      />
      <IconButton icon="left" label="Previous of its kind" shortcut="←" {...step('previous')} />
      <IconButton icon="right" label="Next of its kind" shortcut="→" {...step('next')} />
    </div>
  );
}

function Parents({ zone: { parents } }: Props) {
  const [all, setAll] = useState(false);
  const shown = all ? parents : parents.slice(-NEAREST_PARENTS);
  return (
    <Section title="Parents">
      {shown.length < parents.length && (
        <Link onClick={() => setAll(true)}>Show {parents.length - shown.length} more</Link>
      )}
      {shown.map((parent) => (
        <ListItem
          values={[formatDuration(parent.end - parent.begin)]}
          onOpen={() => goToSpan(parent)}
        >
          <bdi>{parent.name}</bdi>
        </ListItem>
      ))}
    </Section>
  );
}

function Children({ zone }: Props) {
  const asked = useQuery('zone/children', zoneQuery(zone));
  const duration = zone.end - zone.begin;
  return (
    <Section title="Children">
      <Answer of={asked}>
        {({ rows, total }) => (
          <>
            {rows.map(({ site, count, total_ns: ns, longest }) => (
              <ListItem
                key={site.id}
                share={ns / duration}
                values={[formatDuration(ns), formatShare(ns, duration)]}
                onPoint={pointingAt({ site: site.id, inside: zone })}
                onOpen={() => goToSpan(longest)}
              >
                <SiteName site={site} />
                {count > 1 && <span class="dim">×{formatCount(count)}</span>}
              </ListItem>
            ))}
            {total > rows.length && (
              <p class="dim">And {formatCount(total - rows.length)} more kinds.</p>
            )}
          </>
        )}
      </Answer>
    </Section>
  );
}

function Found({ zone }: Props) {
  const { site, less_overhead_ns: lessOverhead, discarded_children_ns: discarded } = zone;
  const duration = zone.end - zone.begin;
  const caveat = zoneCaveat(zone.flags);
  const others = useKindsFacts(zone);
  return (
    <>
      <SelectionHeader
        title={<ZoneName name={zone.name} color={zone.color || site.color} />}
        onDeselect={() => (selectedSpan.value = null)}
      />
      <Buttons zone={zone} />
      <Slot of="aboveZoneFacts" zone={zone} />
      <Facts
        of={[
          ['Time', exactDuration(duration)],
          ['Self time', durationShare(zone.self_ns, duration)],
          ['Discarded children', discarded > 0 && durationShare(discarded, duration)],
          ['Less overhead', lessOverhead !== null && formatDuration(lessOverhead)],
          ...others,
          ['Start', formatTime(zone.begin)],
          [site.gpu ? 'Queue' : 'Thread', trackName(zone.track)],
          ['Zones inside', zone.descendants > 0 && formatCount(zone.descendants)],
          ['Site', site.name !== zone.name && site.name],
          ['Function', site.function],
          ['Source', site.file && <span title={fullLocation(site)}>{shortLocation(site)}</span>],
          ['Value', zone.value],
          ['Text', zone.text && <span class="zone-text">{zone.text}</span>],
        ]}
      />
      {caveat && <p class="caution">{caveat}</p>}
      {zone.parents.length > 0 && <Parents zone={zone} />}
      {zone.descendants > 0 && <Children zone={zone} />}
      <Slot of="aboveZoneStack" zone={zone} />
      {zone.stack > 0 && <Stack key={zone.stack} id={zone.stack} />}
      <Slot of="belowZoneStack" zone={zone} />
      {site.line > 0 && (
        <Section title="Source">
          <Source site={site} />
        </Section>
      )}
    </>
  );
}

export function ZoneView({ place }: { place: TrackSpan }) {
  return (
    <Answer of={useQuery('zone', zoneQuery(place))}>
      {({ zone }) =>
        zone ? (
          <Found zone={zone} />
        ) : (
          <Empty title="No such zone">Click another on the timeline.</Empty>
        )
      }
    </Answer>
  );
}
