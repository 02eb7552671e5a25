/**
 * The tiles of one `timeline/…` route. Painting says which rows it shows, and draws what is at hand.
 * The cache fetches what is missing, one request at a time, and has the timeline painted again.
 */
import { type ReadonlySignal, signal } from '@preact/signals';
import type { Id } from '../api/common';
import type { GetRoutes } from '../api/routes';
import type { TileQuery, Tiles } from '../api/tiles';
import { SECOND } from '../base/format';
import type { TimeWindow } from '../base/time-window';
import { Job, type ReplyOf } from '../net/client';
import { stretchesOf } from '../net/kept/tiles';
import { generation, revision, traceEnd } from '../state/trace';
import {
  cover,
  type Depths,
  type LevelOfDetail,
  levelOfDetail,
  type Piece,
  serves,
  type Tile,
  withTile,
} from './tile';

const MOST_IDS = 64;
const MOST_ROWS_KEPT = 128;
/** A request that no longer fits the view may still finish in this time, or none would in a drag. */
const GRACE_MS = 250;
const RETRY_MS = 2000;
/** Far from the end of a growing trace, new data seldom changes a tile. */
const PAST_REFRESH_MS = 1500;
/** The first tile of a kind of event reads all of them. Past this, it shows how far it is. */
const SLOW_MS = 400;

/** The caches that lack something of the view, and the last failure of any. */
export const waitingCaches = signal(0);
export const tileFailure = signal<string | null>(null);
/** The slow requests, and the caches whose request the user has cancelled. */
export const slowRequests = signal<{ job: Job; cancel: () => void }[]>([]);
export const cancelledCaches = signal<{ resume: () => void }[]>([]);

type Fetch<Data> = (job: Job, query: TileQuery & LevelOfDetail) => Promise<Map<Id, Data>>;

export class TileCache<Data> {
  static readonly all: TileCache<unknown>[] = [];

  /** In a report a tile may come in pieces, which differ in detail. */
  private readonly rows = new Map<Id, Tile<Piece<Data>[]>[]>();
  private readonly arrivals = signal(0);
  private wanted: { ids: Id[]; window: TimeWindow; width: number; depths?: Depths } | null = null;
  private running: { job: Job; level: LevelOfDetail; slowTimer: number } | null = null;
  private generation = 0;
  private waiting = false;
  private timer = 0;
  private last = { endedAt: 0, took: 0, failed: false };

  constructor(
    private readonly fetch: Fetch<Data>,
    private readonly depths?: ReadonlySignal<Depths>,
  ) {
    TileCache.all.push(this);
  }

  want(ids: Id[], window: TimeWindow, width: number): void {
    if (this.generation !== generation.value) {
      this.generation = generation.value;
      this.rows.clear();
      this.stop();
    }
    this.wanted = { ids, window, width, depths: this.depths?.value };
    this.advance(revision.value);
  }

  /** Whoever calls this while painting paints again when more has arrived. */
  pieces(id: Id, window: TimeWindow, width: number): Piece<Data>[] {
    const tiles = this.arrivals.value > 0 ? this.rows.get(id) : undefined;
    if (!tiles || this.generation !== generation.value) return [];
    return cover(tiles, { ...levelOfDetail(window, width, 0), ...this.depths?.value })
      .flatMap(({ from, to, data: parts }) =>
        parts.map((part) => ({
          ...part,
          from: Math.max(part.from, from),
          to: Math.min(part.to, to),
        })),
      )
      .filter(({ from, to }) => from < to);
  }

  /** The server goes on from where it was cancelled. */
  resume(): void {
    cancelledCaches.value = cancelledCaches.peek().filter((cache) => cache !== this);
    this.advance();
  }

  private cancel(): void {
    cancelledCaches.value = [...cancelledCaches.peek(), this];
    this.stop();
    this.setWaiting(false);
  }

  private advance(current = revision.peek()): void {
    clearTimeout(this.timer);
    if (!this.wanted || cancelledCaches.peek().includes(this)) return;
    const { ids, window, width, depths } = this.wanted;
    const near = { ...levelOfDetail(window, width, 0.1), ...depths };
    const has = (id: Id, fresh: boolean) =>
      this.rows
        .get(id)
        ?.some((tile) => serves(tile, near) && (!fresh || tile.revision === current));
    const missing = ids.filter((id) => !has(id, false));
    const needed = missing.length > 0 ? missing : ids.filter((id) => !has(id, true));
    this.setWaiting(missing.length > 0);

    if (this.running && serves(this.running.level, near)) return;
    const now = performance.now();
    const readyAt = this.running
      ? this.running.job.startedAt + Math.max(GRACE_MS, 2 * this.last.took)
      : this.last.endedAt + this.rest(missing.length > 0, near);
    if (needed.length === 0) this.stop();
    else if (now < readyAt) this.timer = self.setTimeout(() => this.advance(), readyAt - now);
    else
      this.start(
        needed.slice(0, MOST_IDS),
        { ...levelOfDetail(window, width, 0.5), ...depths },
        current,
      );
  }

  private rest(urgent: boolean, near: LevelOfDetail): number {
    if (this.last.failed) return RETRY_MS;
    if (urgent) return 0;
    return Math.max(this.last.took, near.to < traceEnd.peek() - SECOND ? PAST_REFRESH_MS : 0);
  }

  private start(ids: Id[], level: LevelOfDetail, asOf: number): void {
    this.stop();
    const job = new Job();
    const showProgress = () => {
      if (this.waiting)
        slowRequests.value = [...slowRequests.peek(), { job, cancel: () => this.cancel() }];
    };
    this.running = { job, level, slowTimer: self.setTimeout(showProgress, SLOW_MS) };
    const finish = (failure: string | null) => {
      const endedAt = performance.now();
      this.last = { endedAt, took: endedAt - job.startedAt, failed: failure !== null };
      this.endRunning();
      tileFailure.value = failure;
      this.arrivals.value++;
      this.advance();
    };
    const keep = (fetched: Map<Id, Piece<Data>[]>) => {
      for (const [id, data] of fetched) {
        const tiles = this.rows.get(id) ?? [];
        this.rows.delete(id);
        this.rows.set(id, withTile(tiles, { ...level, revision: asOf, data }));
      }
      this.forgetOldest();
      finish(ids.every((id) => fetched.has(id)) ? null : 'The server left out a row.');
    };
    job.watch(this.fetchPieces(job, ids, level), keep, finish);
  }

  private async fetchPieces(job: Job, ids: Id[], level: LevelOfDetail) {
    const rows = new Map<Id, Piece<Data>[]>();
    for (const stretch of stretchesOf(level))
      for (const [id, data] of await this.fetch(job, { ids, ...level, ...stretch }))
        rows.set(id, [...(rows.get(id) ?? []), { ...stretch, data }]);
    return rows;
  }

  private forgetOldest(): void {
    const shown = new Set(this.wanted?.ids);
    for (const id of this.rows.keys())
      if (this.rows.size > MOST_ROWS_KEPT && !shown.has(id)) this.rows.delete(id);
  }

  private stop(): void {
    if (!this.running) return;
    // The next gets longer, so that a slow server still answers a view that never stands still.
    this.last.took = performance.now() - this.running.job.startedAt;
    this.running.job.cancel();
    this.endRunning();
  }

  private endRunning(): void {
    clearTimeout(this.running?.slowTimer);
    const others = slowRequests.peek().filter(({ job }) => job !== this.running?.job);
    if (others.length < slowRequests.peek().length) slowRequests.value = others;
    this.running = null;
  }

  private setWaiting(waiting: boolean): void {
    if (waiting !== this.waiting) waitingCaches.value = waitingCaches.peek() + (waiting ? 1 : -1);
    this.waiting = waiting;
  }
}

/** The rows of a reply, in the form that is quickest to draw. */
export function byId<Item, Data>({ rows }: Tiles<Item>, prepare: (items: Item[], id: Id) => Data) {
  return new Map(rows.map(({ id, items }) => [id, prepare(items, id)]));
}

type RouteOfTiles = Extract<keyof GetRoutes, `timeline/${string}`>;

/** For items that are drawn as they come. */
export function tilesOf<Name extends RouteOfTiles>(route: Name) {
  return new TileCache<ReplyOf<Name>['rows'][number]['items']>(async (job, query) => {
    return new Map((await job.get(route, query)).rows.map(({ id, items }) => [id, items]));
  });
}
