/**
 * The shots of one `timeline/…` route. Painting says which rows it shows, and draws what is at hand.
 * The cache fetches what is missing, one request at a time, and has the picture painted again.
 */
import { signal } from '@preact/signals';
import type { Id } from '../api/common';
import type { PictureQuery } from '../api/timeline';
import { SECOND } from '../base/format';
import type { TimeWindow } from '../base/time-window';
import { Job } from '../net/client';
import { generation, revision, traceEnd } from '../state/trace';
import {
  cover,
  type Depths,
  frame,
  type Framing,
  type Piece,
  serves,
  type Shot,
  withShot,
} from './shots';

const MOST_IDS = 64;
const MOST_ROWS_KEPT = 128;
/** A request that no longer fits the view may still finish in this time, or none would in a drag. */
const GRACE_MS = 250;
const RETRY_MS = 2000;
/** Far from the end of a growing trace, new data seldom changes the picture. */
const PAST_REFRESH_MS = 1500;
/** The first picture of a kind of event reads all of them. Past this, it shows how far it is. */
const SLOW_MS = 400;

/** The caches that lack something of the view, and the last failure of any. */
export const waitingCaches = signal(0);
export const pictureFailure = signal<string | null>(null);
/** The slow requests, and the caches whose request the user has cancelled. */
export const slowPictures = signal<{ job: Job; cancel: () => void }[]>([]);
export const cancelledPictures = signal<{ resume: () => void }[]>([]);

type Fetch<Data> = (job: Job, query: PictureQuery & Framing) => Promise<Map<Id, Data>>;

export class PictureCache<Data> {
  private readonly rows = new Map<Id, Shot<Data>[]>();
  private readonly arrivals = signal(0);
  private wanted: { ids: Id[]; window: TimeWindow; width: number; depths?: Depths } | null = null;
  private running: { job: Job; framing: Framing; slowTimer: number } | null = null;
  private generation = 0;
  private waiting = false;
  private timer = 0;
  private last = { endedAt: 0, took: 0, failed: false };

  constructor(private readonly fetch: Fetch<Data>) {}

  want(ids: Id[], window: TimeWindow, width: number, depths?: Depths): void {
    if (this.generation !== generation.value) {
      this.generation = generation.value;
      this.rows.clear();
      this.stop();
    }
    this.wanted = { ids, window, width, depths };
    this.advance(revision.value);
  }

  /** Whoever calls this while painting paints again when more has arrived. */
  pieces(id: Id, window: TimeWindow, width: number): Piece<Data>[] {
    const shots = this.arrivals.value > 0 ? this.rows.get(id) : undefined;
    return shots ? cover(shots, { ...frame(window, width, 0), ...this.wanted?.depths }) : [];
  }

  /** The server goes on from where it was cancelled. */
  resume(): void {
    cancelledPictures.value = cancelledPictures.peek().filter((cache) => cache !== this);
    this.advance();
  }

  private cancel(): void {
    cancelledPictures.value = [...cancelledPictures.peek(), this];
    this.stop();
    this.setWaiting(false);
  }

  private advance(current = revision.peek()): void {
    clearTimeout(this.timer);
    if (!this.wanted || cancelledPictures.peek().includes(this)) return;
    const { ids, window, width, depths } = this.wanted;
    const near = { ...frame(window, width, 0.1), ...depths };
    const has = (id: Id, fresh: boolean) =>
      this.rows
        .get(id)
        ?.some((shot) => serves(shot, near) && (!fresh || shot.revision === current));
    const missing = ids.filter((id) => !has(id, false));
    const needed = missing.length > 0 ? missing : ids.filter((id) => !has(id, true));
    this.setWaiting(missing.length > 0);

    if (this.running && serves(this.running.framing, near)) return;
    const now = performance.now();
    const readyAt = this.running
      ? this.running.job.startedAt + Math.max(GRACE_MS, 2 * this.last.took)
      : this.last.endedAt + this.rest(missing.length > 0, near);
    if (needed.length === 0) this.stop();
    else if (now < readyAt) this.timer = self.setTimeout(() => this.advance(), readyAt - now);
    else
      this.start(needed.slice(0, MOST_IDS), { ...frame(window, width, 0.5), ...depths }, current);
  }

  private rest(urgent: boolean, near: Framing): number {
    if (this.last.failed) return RETRY_MS;
    if (urgent) return 0;
    return Math.max(this.last.took, near.to < traceEnd.peek() - SECOND ? PAST_REFRESH_MS : 0);
  }

  private start(ids: Id[], framing: Framing, asOf: number): void {
    this.stop();
    const job = new Job();
    const showProgress = () => {
      if (this.waiting)
        slowPictures.value = [...slowPictures.peek(), { job, cancel: () => this.cancel() }];
    };
    this.running = { job, framing, slowTimer: self.setTimeout(showProgress, SLOW_MS) };
    const finish = (failure: string | null) => {
      const endedAt = performance.now();
      this.last = { endedAt, took: endedAt - job.startedAt, failed: failure !== null };
      this.endRunning();
      pictureFailure.value = failure;
      this.arrivals.value++;
      this.advance();
    };
    const keep = (pictures: Map<Id, Data>) => {
      for (const [id, data] of pictures) {
        const shots = this.rows.get(id) ?? [];
        this.rows.delete(id);
        this.rows.set(id, withShot(shots, { ...framing, revision: asOf, data }));
      }
      this.forgetOldest();
      finish(ids.every((id) => pictures.has(id)) ? null : 'The server left out a row.');
    };
    job.watch(this.fetch(job, { ids, ...framing }), keep, finish);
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
    const others = slowPictures.peek().filter(({ job }) => job !== this.running?.job);
    if (others.length < slowPictures.peek().length) slowPictures.value = others;
    this.running = null;
  }

  private setWaiting(waiting: boolean): void {
    if (waiting !== this.waiting) waitingCaches.value = waitingCaches.peek() + (waiting ? 1 : -1);
    this.waiting = waiting;
  }
}
