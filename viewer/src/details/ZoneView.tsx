/** All about the selected zone. */
import { useState } from 'preact/hooks';
import type { ZonePlace } from '../api/common';
import type { ZoneDetails } from '../api/zones';
import * as format from '../base/format';
import { formatCount, formatDuration, formatShare, formatTime } from '../base/format';
import * as actions from '../state/actions';
import { attempt } from '../state/notices';
import { zone as selectedZone, zoneQuery } from '../state/selection';
import { trackName } from '../state/trace';
import { zoomTo } from '../state/view';
import { zoneCaveat } from '../timeline/HitCard';
import { useScheduleFacts } from '../timeline/SamplingCards';
import { Answer, Empty } from '../widgets/Answer';
import { exactly, SiteName, ZoneName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { useQuery } from '../widgets/use-query';
import { HotFunctions } from './HotFunctions';
import { Line, Section, SelectionHeader } from './parts';
import { Source } from './Source';
import { Stack } from './StackView';

const NEAREST_PARENTS = 5;
const FIRST_MESSAGES = 20;

interface Props {
  zone: ZoneDetails;
}

function Buttons({ zone }: Props) {
  const step = (to: Parameters<typeof actions.stepZone>[0]) => () => attempt(actions.stepZone(to));
  const runTimeName = zone.name === zone.site.name ? undefined : zone.name;
  return (
    <div class="buttons">
      <IconButton icon="zoom" label="Zoom to zone" shortcut="F" onClick={() => zoomTo(zone)} />
      <IconButton
        icon="range"
        label="Select its time"
        shortcut="R"
        onClick={() => actions.selectRange(zone)}
      />
      <IconButton
        icon="chart"
        label="Find all of its kind"
        onClick={() => actions.findZones({ site: zone.site.id, name: runTimeName })}
      />
      <span class="spacer" />
      <IconButton
        icon="up"
        label="Parent"
        shortcut="↑"
        disabled={zone.depth === 0}
        onClick={step('parent')}
      />
      <IconButton
        icon="down"
        label="First child"
        shortcut="↓"
        disabled={zone.descendants === 0}
        onClick={step('child')}
      />
      <IconButton
        icon="left"
        label="Previous of its kind"
        shortcut="←"
        onClick={step('previous')}
      />
      <IconButton icon="right" label="Next of its kind" shortcut="→" onClick={step('next')} />
    </div>
  );
}

function Parents({ zone: { parents } }: Props) {
  const [all, setAll] = useState(false);
  const shown = all ? parents : parents.slice(-NEAREST_PARENTS);
  return (
    <Section title="Parents">
      {shown.length < parents.length && (
        <button class="link" onClick={() => setAll(true)}>
          Show {parents.length - shown.length} more
        </button>
      )}
      {shown.map((parent) => (
        <Line
          values={[formatDuration(parent.end - parent.begin)]}
          onOpen={() => actions.goToZone(parent)}
        >
          <bdi>{parent.name}</bdi>
        </Line>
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
              <Line
                key={site.id}
                share={ns / duration}
                values={[formatDuration(ns), formatShare(ns, duration)]}
                points={{ site: site.id, inside: zone }}
                onOpen={() => actions.goToZone(longest)}
              >
                <SiteName site={site} />
                {count > 1 && <span class="dim">×{formatCount(count)}</span>}
              </Line>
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

function SamplesInside({ zone: { track, begin, end, site } }: Props) {
  const scope = { track, from: begin, to: end, inside: site.id };
  return (
    <HotFunctions scope={scope}>
      <p class="dim">
        Flame graph of{' '}
        <button class="link" onClick={() => actions.showSamples(scope, 'flame')}>
          this zone
        </button>
        , or of{' '}
        <button class="link" onClick={() => actions.showSamples({ inside: site.id }, 'flame')}>
          all of its kind
        </button>
      </p>
    </HotFunctions>
  );
}

function MessagesInside({ zone: { track, begin, end } }: Props) {
  const asked = useQuery('messages', {
    track,
    from: begin,
    to: end,
    offset: 0,
    limit: FIRST_MESSAGES,
  });
  if (!asked.data?.total) return null;
  const { rows, total } = asked.data;
  return (
    <Section title="Messages">
      {rows.map(({ time, text, severity, stack }) => (
        <Line
          values={[format.formatDifference(time - begin)]}
          onOpen={() => actions.goToMessage({ time, track, text, stack })}
        >
          <bdi class={`severity-${format.severityName(severity)}`} title={text}>
            {text}
          </bdi>
        </Line>
      ))}
      {total > rows.length && <p class="dim">And {formatCount(total - rows.length)} more.</p>}
    </Section>
  );
}

function Found({ zone }: Props) {
  const {
    site,
    self_ns: self,
    less_overhead_ns: lessOverhead,
    discarded_children_ns: discarded,
  } = zone;
  const duration = zone.end - zone.begin;
  const caveat = zoneCaveat(zone.flags);
  const schedule = useScheduleFacts(zone);
  const timed = (ns: number, aside: string) => (
    <>
      {formatDuration(ns)} <span class="dim">{aside}</span>
    </>
  );
  return (
    <>
      <SelectionHeader
        title={<ZoneName name={zone.name} color={zone.color || site.color} />}
        onDeselect={() => (selectedZone.value = null)}
      />
      <Buttons zone={zone} />
      <Facts
        of={[
          ['Time', timed(duration, duration >= 1000 ? exactly(duration) : '')],
          ['Self time', timed(self, formatShare(self, duration))],
          [
            'Discarded children',
            discarded > 0 && timed(discarded, formatShare(discarded, duration)),
          ],
          ['Less overhead', lessOverhead !== null && formatDuration(lessOverhead)],
          ...schedule,
          ['Start', formatTime(zone.begin)],
          ['Thread', trackName(zone.track)],
          ['Zones inside', zone.descendants > 0 && formatCount(zone.descendants)],
          ['Site', site.name !== zone.name && site.name],
          ['Function', site.function],
          [
            'Source',
            site.file && (
              <span title={format.fullLocation(site)}>{format.shortLocation(site)}</span>
            ),
          ],
          ['Value', zone.value],
          ['Text', zone.text && <span class="zone-text">{zone.text}</span>],
        ]}
      />
      {caveat && <p class="caution">{caveat}</p>}
      {zone.parents.length > 0 && <Parents zone={zone} />}
      {zone.descendants > 0 && <Children zone={zone} />}
      <SamplesInside zone={zone} />
      {zone.stack > 0 && <Stack key={zone.stack} id={zone.stack} />}
      <MessagesInside zone={zone} />
      {site.line > 0 && (
        <Section title="Source">
          <Source site={site} />
        </Section>
      )}
    </>
  );
}

export function ZoneView({ place }: { place: ZonePlace }) {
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
