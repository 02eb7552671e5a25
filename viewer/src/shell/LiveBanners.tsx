/** Under the live bar: where a stopped program stands, and the run before this one. */
import { batch, computed, signal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import type { EarlierRun, OpenZones } from '../api/live';
import { formatDuration } from '../base/format';
import { goToZone } from '../state/actions';
import { dialog } from '../state/dialog';
import { compareBase, panel } from '../state/selection';
import { fullTrackName, serverFailure, summary } from '../state/trace';
import { IconButton } from '../widgets/Icon';
import { useQuery } from '../widgets/use-query';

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
          <button
            class="link"
            title={`Open for ${formatDuration(zone.end - zone.begin)}`}
            onClick={() => goToZone(zone)}
          >
            <bdi>{zone.name}</bdi>
          </button>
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

const dismissedRun = signal(0);

export function EarlierRunBanner({ earlier }: { earlier: EarlierRun }) {
  if (dismissedRun.value === earlier.run) return null;
  const compare = () =>
    batch(() => {
      compareBase.value = earlier.path;
      panel.value = 'compare';
    });
  return (
    <section class="banner earlier-run" aria-label="Earlier run">
      <span class="banner-text" title={`${earlier.path}\n${earlier.detail}`}>
        This is a new run. The one before is kept in <code>{earlier.path}</code>
      </span>
      <button class="link" onClick={compare}>
        Compare with it
      </button>
      {!earlier.saved && (
        <button class="link" onClick={() => (dialog.value = 'earlier')}>
          Save it
        </button>
      )}
      <span class="spacer" />
      <IconButton icon="close" label="Dismiss" onClick={() => (dismissedRun.value = earlier.run)} />
    </section>
  );
}
