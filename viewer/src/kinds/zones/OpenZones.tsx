/** Under the live bar: where a stopped program stands. */
import { computed } from '@preact/signals';
import { useRef } from 'preact/hooks';
import { formatDuration } from '../../base/format';
import { goToSpan } from '../../state/actions';
import { fullTrackName, serverFailure, summary } from '../../state/trace';
import { Link } from '../../widgets/controls';
import { useQuery } from '../../widgets/queries';
import type { OpenZones } from './api';

const standsStill = computed(
  () => serverFailure.value !== null || Boolean(summary.value?.live?.stopped_ns),
);

function OpenStack({ zones }: { zones: OpenZones['tracks'][number] }) {
  return (
    <p>
      <strong>{fullTrackName(zones[0]?.track ?? 0)}</strong>
      {[...zones].reverse().map((zone) => (
        <>
          <span class="dim"> › </span>
          <Link
            title={`Open for ${formatDuration(zone.end - zone.begin)}`}
            onClick={() => goToSpan(zone)}
          >
            <bdi>{zone.name}</bdi>
          </Link>
        </>
      ))}
    </p>
  );
}

/** They are asked for all the time, since a server that has stopped cannot be. */
export function OpenZonesBanner() {
  const last = useRef<OpenZones | null>(null);
  last.current = useQuery('zones/open', {}).data ?? last.current;
  if (!standsStill.value || !last.current) return null;
  const { tracks, truncated } = last.current;
  return (
    <section class="banner open-zones" aria-label="Open zones">
      <span>
        {tracks.length > 0
          ? 'Last seen in'
          : 'When it was last heard, no zone had been open for long enough to be sent.'}
      </span>
      <div>
        {tracks.map((zones) => (
          <OpenStack zones={zones} />
        ))}
        {truncated && <p class="dim">Only the first {tracks.length} threads are listed.</p>}
      </div>
    </section>
  );
}
