/** A cache for each kind of picture, holding replies in the form that is quickest to draw. */
import { effect, signal } from '@preact/signals';
import type { Id, Site } from '../api/common';
import type { LockItem, LockKind, Picture, ZoneItem } from '../api/timeline';
import { generation } from '../state/trace';
import { intoDepths } from './bands';
import { PictureCache } from './picture-cache';

export interface TrackZones {
  byDepth: (ZoneItem[] | undefined)[];
  sites: Map<Id, Site>;
}

/** The kinds of lock that each track has been seen to use. Each gets a row, and keeps it. */
export const lockRows = signal(new Map<Id, LockKind[]>());

effect(() => {
  if (generation.value >= 0) lockRows.value = new Map();
});

function byId<Item, Data>(picture: Picture<Item>, prepare: (items: Item[], id: Id) => Data) {
  return new Map(picture.rows.map(({ id, items }) => [id, prepare(items, id)]));
}

const asTheyAre = <Item>(picture: Picture<Item>) => byId(picture, (items) => items);

function noteLockRows(track: Id, kinds: LockKind[]): void {
  const known = lockRows.peek().get(track) ?? [];
  const added = kinds.filter((kind) => !known.some(({ id }) => id === kind.id));
  added.sort((a, b) => a.id - b.id);
  if (added.length > 0) lockRows.value = new Map(lockRows.peek()).set(track, [...known, ...added]);
}

export const pictures = {
  zones: new PictureCache(async (job, query) => {
    const picture = await job.get('timeline/zones', query);
    const sites = new Map(picture.sites.map((site) => [site.id, site]));
    return byId(picture, (items): TrackZones => ({
      byDepth: intoDepths(items, query.resolution),
      sites,
    }));
  }),
  locks: new PictureCache(async (job, query) => {
    const picture = await job.get('timeline/locks', query);
    return byId(picture, (items, track) => {
      const byKind = new Map(picture.locks.map(({ id }): [Id, LockItem[]] => [id, []]));
      for (const item of items) byKind.get(item[3])?.push(item);
      noteLockRows(
        track,
        picture.locks.filter(({ id }) => byKind.get(id)?.length),
      );
      return byKind;
    });
  }),
  marks: new PictureCache((job, query) => job.get('timeline/marks', query).then(asTheyAre)),
  flows: new PictureCache((job, query) => job.get('timeline/flows', query).then(asTheyAre)),
  states: new PictureCache((job, query) => job.get('timeline/states', query).then(asTheyAre)),
  frames: new PictureCache((job, query) => job.get('timeline/frames', query).then(asTheyAre)),
  series: new PictureCache((job, query) => job.get('timeline/series', query).then(asTheyAre)),
  samples: new PictureCache((job, query) => job.get('timeline/samples', query).then(asTheyAre)),
  running: new PictureCache((job, query) => job.get('timeline/running', query).then(asTheyAre)),
  cores: new PictureCache((job, query) => job.get('timeline/cores', query).then(asTheyAre)),
};
