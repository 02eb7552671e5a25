import type { ComponentChildren } from 'preact';
import type { SampleScope } from '../../api/stacks';
import { formatDuration, formatShare } from '../../base/format';
import { ListItem, Section } from '../../details/parts';
import { Answer } from '../../widgets/Answer';
import { CallName } from '../../widgets/cells';
import { Link } from '../../widgets/controls';
import { mostOf, useQuery } from '../../widgets/queries';
import type { ZoneDetails } from '../zones/api';
import { hasSamples, hotCall, showSamples } from './state';

const MOST_FUNCTIONS = 6;

interface Props {
  scope: SampleScope;
  children?: ComponentChildren;
}

/** The functions with the most samples of their own. Nothing if the trace has no samples. */
export function HotFunctions({ scope, children }: Props) {
  const query = { ...scope, of: 'functions', ...mostOf('self_ns', MOST_FUNCTIONS) } as const;
  const asked = useQuery('samples/spots', hasSamples.value ? query : null);
  if (!hasSamples.value) return null;
  return (
    <Section title="Hottest functions">
      <Answer of={asked} empty={<p class="dim">No sample fell within this time.</p>}>
        {({ rows, sampled_ns: all }) =>
          rows
            .filter((spot) => spot.self_ns > 0)
            .map((spot) => (
              <ListItem
                share={spot.self_ns / all}
                values={[formatDuration(spot.self_ns), formatShare(spot.self_ns, all)]}
                onOpen={() => {
                  hotCall.value = spot;
                  showSamples(scope, 'functions');
                }}
              >
                <CallName call={spot} plain />
              </ListItem>
            ))
        }
      </Answer>
      {children}
    </Section>
  );
}

export function SamplesInside({ zone: { track, begin, end, site } }: { zone: ZoneDetails }) {
  const scope = { track, from: begin, to: end, inside: site.id };
  return (
    <HotFunctions scope={scope}>
      <p class="dim">
        Flame graph of <Link onClick={() => showSamples(scope, 'flame')}>this zone</Link>, or of{' '}
        <Link onClick={() => showSamples({ inside: site.id }, 'flame')}>all of its kind</Link>
      </p>
    </HotFunctions>
  );
}
