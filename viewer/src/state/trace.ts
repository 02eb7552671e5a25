/** The open trace's summary and contents, kept current for as long as it grows. */
import { batch, computed, signal } from '@preact/signals';
import type { Id } from '../api/common';
import type { Contents, Process, TraceSummary, Track } from '../api/trace';
import { baseName } from '../base/format';
import { describeError, get, Job, NO_ANSWER, RequestError } from '../net/client';

/** Short enough that an event is on screen within 200 ms. */
const LIVE_POLL_MS = 20;
const IDLE_POLL_MS = 500;
const RETRY_MS = 1500;
/** A server that is stopped keeps its connections open, so only time tells. */
const [LIVE_PATIENCE_MS, FILE_PATIENCE_MS] = [2000, 10_000];

export const summary = signal<TraceSummary | null>(null);
export const contents = signal<Contents>({ processes: [], tracks: [] });
export const serverFailure = signal<{ text: string; status: number } | null>(null);
/** The first list of contents takes a scan. Once cancelled, it waits to be resumed. */
export const firstListing = signal<
  { job: Job; cancel: () => void } | { job: null; resume: () => void } | null
>(null);

export const revision = computed(() => summary.value?.revision ?? 0);
export const generation = computed(() => summary.value?.generation ?? 0);
export const traceEnd = computed(() => summary.value?.end ?? 0);
export const liveState = computed(() => summary.value?.live?.state ?? null);
export const tracksById = computed(
  () => new Map(contents.value.tracks.map((track) => [track.id, track])),
);

const processesById = computed(
  () => new Map(contents.value.processes.map((process) => [process.id, process])),
);

/** After a name, in a trace of several processes. */
export const processSuffix = (id: Id): string =>
  contents.value.processes.length > 1 ? ` (${processName(id) ?? ''})` : '';

export function trackLabel(track: Track): string {
  if (track.name) return track.name;
  if (track.kind === 'fiber') return 'fiber';
  if (track.kind === 'thread') return track.main ? 'main' : `thread ${track.number}`;
  const parent = tracksById.value.get(track.parent);
  if (parent?.kind === 'queue') return `${parent.name} ${track.number + 2}`;
  const owner = parent && parent.kind !== 'lane' ? `${trackLabel(parent)} spans` : 'spans';
  return track.number > 0 ? `${owner} ${track.number + 1}` : owner;
}

/** One of many processes that are alike, and that only this label tells apart. */
export interface Peer {
  label: string;
  order: number;
}

/** plugin/kind.tsx has it ask the kinds. */
export const peerOf = signal<(process: Process) => Peer | undefined>(() => undefined);

export const peerWithId = (id: Id): Peer | undefined => {
  const process = processesById.value.get(id);
  return process && peerOf.value(process);
};

/** The peer comes first, since a narrow column cuts the end off. */
export const afterPeer = (peer: Peer | undefined, label: string): string =>
  peer ? `${peer.label} · ${label}` : label;

export function trackName(id: Id): string {
  const track = tracksById.value.get(id);
  return track ? afterPeer(peerWithId(track.process), trackLabel(track)) : (processName(id) ?? '');
}

/** For where no heading says whose thread it is. */
export function fullTrackName(id: Id): string {
  const process = contents.value.processes.length > 1 && tracksById.value.get(id)?.process;
  const [owner, name] = [process && processName(process), trackName(id)];
  return owner && owner !== name ? `${owner}: ${name}` : name;
}

export function processLabel(process: Process): string {
  const peer = peerOf.value(process);
  return peer
    ? afterPeer(peer, baseName(process.executable))
    : process.name || `process ${process.pid}`;
}

export function processName(id: Id): string | undefined {
  const process = processesById.value.get(id);
  return process && processLabel(process);
}

function listForTheFirstTime(): Promise<Contents> {
  return new Promise<Contents>((resolve, reject) => {
    const resume = () => {
      const job = new Job();
      const cancel = () => {
        job.cancel();
        firstListing.value = { job: null, resume };
      };
      firstListing.value = { job, cancel };
      job.watch(job.get('contents', {}), resolve, (why) => reject(new Error(why)));
    };
    resume();
  }).finally(() => (firstListing.value = null));
}

/** A server with a thread for each request has far more tracks that are over than others. */
async function listAgain(known: Contents): Promise<Contents> {
  const latest = await get('contents', { since: known.since });
  if (!latest.partial) return latest;
  const changed = new Map(latest.tracks.map((track) => [track.id, track]));
  const lastKnown = known.tracks.at(-1)?.id ?? 0;
  const tracks = known.tracks
    .map((track) => changed.get(track.id) ?? track)
    .concat(latest.tracks.filter(({ id }) => id > lastKnown));
  return { ...latest, partial: false, tracks };
}

async function refresh(): Promise<TraceSummary> {
  const [known, latest] = [summary.peek(), await get('trace', {})];
  const same = known?.revision === latest.revision && known.generation === latest.generation;
  const listed = same
    ? contents.peek()
    : await (known ? listAgain(contents.peek()) : listForTheFirstTime());
  batch(() => {
    summary.value = latest;
    contents.value = listed;
    serverFailure.value = null;
  });
  return latest;
}

/** Loads the trace and keeps asking. A file is asked too: it may still be written, or be damaged. */
export async function watchTrace(): Promise<never> {
  for (;;) {
    const started = performance.now();
    let pause = RETRY_MS;
    const known = summary.peek();
    const silence = setTimeout(
      () => known && (serverFailure.value = { text: NO_ANSWER, status: 0 }),
      known?.live ? LIVE_PATIENCE_MS : FILE_PATIENCE_MS,
    );
    try {
      const { live } = await refresh();
      if (live) pause = live.state === 'disconnected' ? IDLE_POLL_MS : LIVE_POLL_MS;
      if (document.hidden) pause = RETRY_MS;
    } catch (error) {
      const status = error instanceof RequestError ? error.status : 0;
      serverFailure.value = { text: describeError(error), status };
    }
    clearTimeout(silence);
    // Resting at least as long as the work took leaves the machine to the program being measured.
    const rest = Math.max(pause, Math.min(performance.now() - started, RETRY_MS));
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
}
