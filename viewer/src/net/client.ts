/** Requests to the server, typed by api/routes.ts. */
import type { Failure } from '../api/common';
import type { GetRoutes, PostRoutes } from '../api/routes';
import { keptAnswer } from './kept';
import { isReport } from './kept/parts';
import type { Query } from './kept/selecting';

export type QueryOf<Name extends keyof GetRoutes> = GetRoutes[Name]['query'];
export type ReplyOf<Name extends keyof GetRoutes> = GetRoutes[Name]['reply'];

export class RequestError extends Error {
  /** `status` is 0 if the server could not be reached. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const NO_ANSWER = 'lapse view does not answer.';

const NOT_IN_REPORT = 'The report does not have this. lapse view shows it from the trace.';

export const describeError = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export function encodeQuery(query: object): string {
  return Object.entries(query)
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([key, value]) => {
      const text = String(typeof value === 'boolean' ? Number(value) : value);
      return `${key}=${encodeURIComponent(text)}`;
    })
    .join('&');
}

async function send(route: string, query: object, init: RequestInit): Promise<unknown> {
  if (isReport) {
    const answer = await keptAnswer(route, query as Query, init.body as string | undefined);
    if (answer === undefined) throw new RequestError(NOT_IN_REPORT, 404);
    return answer;
  }
  const token = new URLSearchParams(location.search).get('token') ?? '';
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const url = `api/${route}?${encodeQuery(query)}`;
  const response = await fetch(url, { ...init, headers, cache: 'no-store' }).catch(() => {
    throw new RequestError(NO_ANSWER, 0);
  });
  if (response.ok) return response.json();
  const failure = (await response.json().catch(() => null)) as Failure | null;
  throw new RequestError(failure?.error ?? `The server said ${response.status}.`, response.status);
}

export function get<Name extends keyof GetRoutes>(route: Name, query: QueryOf<Name>) {
  return send(route, query, {}) as Promise<ReplyOf<Name>>;
}

/**
 * Longer than the server waits for the program. Giving up closes the connection, and the server
 * then does not carry the command out, should it run again.
 */
const COMMAND_PATIENCE_MS = 12_000;
const isCommand = (route: string) => /^live\/(?!save|snapshot)/.test(route);

export function post<Name extends keyof PostRoutes>(
  route: Name,
  query: PostRoutes[Name]['query'],
  body = '',
) {
  const signal = isCommand(route) ? AbortSignal.timeout(COMMAND_PATIENCE_MS) : null;
  return send(route, query, { method: 'POST', body, signal }) as Promise<PostRoutes[Name]['reply']>;
}

/**
 * A browser keeps six connections to a server. Scans get four of them, which leaves room for the
 * quick routes, for progress and for cancelling.
 */
const MOST_SCANS = 4;
export const quickRoutes = new Set<string>(['site', 'source', 'stack']);

const queue: (() => void)[] = [];
let scans = 0;

async function throttled<Reply>(request: () => Promise<Reply>): Promise<Reply> {
  if (++scans > MOST_SCANS) await new Promise<void>((resume) => queue.push(resume));
  try {
    return await request();
  } finally {
    scans--;
    queue.shift()?.();
  }
}

// Several tabs may share one server, so each starts somewhere else.
let nextJob = 1 + Math.floor(Math.random() * 2 ** 30);

/** A request that may take long. Once cancelled, it calls neither of its handlers. */
export class Job {
  private readonly id = nextJob++;
  private readonly controller = new AbortController();
  private over = false;
  readonly startedAt = performance.now();

  get<Name extends keyof GetRoutes>(route: Name, query: QueryOf<Name>) {
    return this.send(route, query, {}) as Promise<ReplyOf<Name>>;
  }

  post<Name extends keyof PostRoutes>(route: Name, query: PostRoutes[Name]['query'], body: string) {
    return this.send(route, query, { method: 'POST', body }) as Promise<PostRoutes[Name]['reply']>;
  }

  watch<Reply>(work: Promise<Reply>, done: (reply: Reply) => void, failed: (why: string) => void) {
    const finish = (report: () => void) => {
      if (this.over) return;
      this.over = true;
      report();
    };
    work.then(
      (reply) => finish(() => done(reply)),
      (error: unknown) => finish(() => failed(describeError(error))),
    );
  }

  async progress(): Promise<number | null> {
    return (await get('progress', { of: this.id }).catch(() => null))?.fraction ?? null;
  }

  cancel(): void {
    if (this.over) return;
    this.over = true;
    this.controller.abort();
    // If this does not arrive, the server only finishes work that nobody reads.
    post('cancel', { of: this.id }).catch(() => undefined);
  }

  private send(route: string, query: object, init: RequestInit) {
    const request = () =>
      send(route, { ...query, job: this.id }, { ...init, signal: this.controller.signal });
    return quickRoutes.has(route) ? request() : throttled(request);
  }
}
