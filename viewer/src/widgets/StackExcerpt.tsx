import type { StackId } from '../api/stacks';
import { formatCount } from '../base/format';
import { CallLocation, CallName } from './cells';
import { useDebounced, useQuery } from './queries';

const CALLS_IN_TOOLTIP = 8;

/** For a tooltip. */
export function StackExcerpt({ stack }: { stack: StackId }) {
  const asked = useQuery('stack', useDebounced([stack]) && stack ? { id: stack } : null);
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
