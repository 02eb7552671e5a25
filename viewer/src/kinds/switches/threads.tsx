/** What the threads did in a selected range, as a bar of states for each. */
import type { Scope } from '../../api/common';
import { formatCount, formatDuration } from '../../base/format';
import { Section } from '../../details/parts';
import { goToRow } from '../../state/arrangement';
import { trackName } from '../../state/trace';
import { useQuery } from '../../widgets/queries';
import { STATE_NAMES, STATES } from '../../widgets/states';
import { hasSwitches } from './cards';

const MOST_THREADS = 8;

export function ThreadStates({ scope }: { scope: Scope }) {
  const isAsked = hasSwitches.value && scope.from !== undefined;
  const asked = useQuery(
    'threads/states',
    isAsked ? { ...scope, offset: 0, limit: MOST_THREADS } : null,
  );
  if (!isAsked || !asked.data?.rows.length) return null;
  const { rows, total } = asked.data;
  const present = STATES.filter((state) => rows.some(({ states }) => states[state] > 0));
  return (
    <Section title="States of threads">
      {rows.map(({ track, states }) => {
        const words = present
          .filter((state) => states[state] > 0)
          .map((state) => `${STATE_NAMES[state]} ${formatDuration(states[state])}`)
          .join(', ');
        return (
          <button class="line thread-states" title={words} onClick={() => goToRow(track)}>
            <bdi>{trackName(track)}</bdi>
            <span role="img" aria-label={words}>
              {present.map((state) => (
                <i class={`state-${state}`} style={{ flexGrow: states[state] }} />
              ))}
            </span>
          </button>
        );
      })}
      <p class="dim state-key">
        {present.map((state) => (
          <span>
            <i class={`state-${state}`} />
            {STATE_NAMES[state]}
          </span>
        ))}
        {total > rows.length && <span>The busiest of {formatCount(total)}.</span>}
      </p>
    </Section>
  );
}
