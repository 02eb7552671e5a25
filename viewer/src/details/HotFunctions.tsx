import type { ComponentChildren } from 'preact';
import type { SampleScope } from '../api/sampling';
import { formatDuration, formatShare } from '../base/format';
import { showSamples } from '../state/actions';
import { hasSamples, hotCall } from '../state/sampling';
import { Answer } from '../widgets/Answer';
import { CallName } from '../widgets/calls';
import { useQuery } from '../widgets/use-query';
import { Line, Section } from './parts';

const MOST_FUNCTIONS = 6;

interface Props {
  scope: SampleScope;
  children?: ComponentChildren;
}

/** The functions with the most samples of their own. Nothing if the trace has no samples. */
export function HotFunctions({ scope, children }: Props) {
  const query = {
    ...scope,
    of: 'functions',
    sort: 'self_ns',
    descending: true,
    offset: 0,
    limit: MOST_FUNCTIONS,
  } as const;
  const asked = useQuery('samples/spots', hasSamples.value ? query : null);
  if (!hasSamples.value) return null;
  return (
    <Section title="Hottest functions">
      <Answer of={asked}>
        {({ rows, sampled_ns: all }) =>
          rows.length === 0 ? (
            <p class="dim">No sample fell within this time.</p>
          ) : (
            rows
              .filter((spot) => spot.self_ns > 0)
              .map((spot) => (
                <Line
                  share={spot.self_ns / all}
                  values={[formatDuration(spot.self_ns), formatShare(spot.self_ns, all)]}
                  onOpen={() => {
                    hotCall.value = spot;
                    showSamples(scope, 'functions');
                  }}
                >
                  <CallName call={spot} plain />
                </Line>
              ))
          )
        }
      </Answer>
      {children}
    </Section>
  );
}
