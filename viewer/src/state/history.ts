/** Keeps the URL's fragment and the state equal, so that reload, Back and a shared link work. */
import { batch, computed, effect, untracked } from '@preact/signals';
import { arrangement, scrollTop } from './arrangement';
import { decodePlace, encodePlace } from './place';
import * as selection from './selection';
import { generation, hasZones, summary } from './trace';
import { departures, placed, wantsToFollow } from './view';

/** Browsers refuse more than a few changes of the URL a second. */
const WRITE_DELAY_MS = 300;

const fragment = computed(() =>
  encodePlace({
    window: placed.value,
    follow: wantsToFollow.value,
    scroll: scrollTop.value,
    zone: selection.zone.value,
    range: selection.range.value,
    frameSet: selection.chosenFrameSet.value,
    frame: selection.frame.value,
    panel: selection.panel.value,
    limitToRange: selection.limitToRange.value,
    track: selection.limitToTrack.value,
    site: selection.soughtSite.value,
    base: selection.compareBase.value,
    sampleView: selection.sampleView.value,
    sampledSite: selection.sampledSite.value,
    arrangement: arrangement.value,
  }),
);

function restore(text: string): void {
  const place = decodePlace(text);
  batch(() => {
    placed.value = place.window;
    wantsToFollow.value = place.follow;
    scrollTop.value = place.scroll;
    selection.zone.value = place.zone;
    selection.range.value = place.range;
    selection.chosenFrameSet.value = place.frameSet;
    selection.frame.value = place.frame;
    selection.panel.value = place.panel;
    selection.limitToRange.value = place.limitToRange;
    selection.limitToTrack.value = place.track;
    selection.soughtSite.value = place.site;
    selection.compareBase.value = place.base;
    selection.sampleView.value = place.sampleView;
    selection.sampledSite.value = place.sampledSite;
    arrangement.value = place.arrangement;
  });
}

export function syncWithUrl(): void {
  restore(location.hash.slice(1));
  let departedAt = -Infinity;
  addEventListener('popstate', () => {
    departedAt = -Infinity;
    restore(location.hash.slice(1));
  });

  let timer = 0;
  const url = () => `${location.search}#${fragment.peek()}`;
  const write = () => {
    timer = 0;
    history.replaceState(null, '', url());
  };
  effect(() => {
    if (fragment.value !== location.hash.slice(1))
      timer ||= window.setTimeout(write, WRITE_DELAY_MS);
  });
  addEventListener('beforeunload', write);

  // A departure is announced before the view moves, so the entry left behind is exact. Those of a
  // key that is held make one entry.
  effect(() => {
    if (departures.value === 0) return;
    const repeated = performance.now() - departedAt < WRITE_DELAY_MS;
    departedAt = performance.now();
    if (repeated) return;
    history.replaceState(null, '', url());
    history.pushState(null, '', url());
  });

  // The first view may be one that the command line asked for. In a later trace, the ids and times
  // of this one mean nothing.
  let known: number | undefined;
  effect(() => {
    const current = generation.value;
    if (known !== undefined && known !== current)
      untracked(() => restore(`panel=${selection.panel.value ?? 'none'}`));
    if (known === undefined && summary.value?.compare_with && !location.hash)
      restore(`panel=compare&base=${encodeURIComponent(summary.value.compare_with)}`);
    else if (known === undefined && summary.value?.samples && !hasZones.peek() && !location.hash)
      restore('panel=samples');
    if (summary.value) known = current;
  });
}
