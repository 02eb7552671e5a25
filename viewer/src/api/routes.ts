/** The routes under `api/`, to which each kind adds its own. common.ts has the conventions. */
import type { Id, Nothing, Ns, Scope, Site } from './common';
import type { Saved, SaveQuery } from './live';
import type { Call, CallPlace, CostedSource, SampleScope, SourceText, StackId } from './stacks';
import type { TileQuery, Tiles } from './tiles';
import type { Contents, Counts, SqlResult, TraceSummary, Warning } from './trace';

export interface Route<Query, Reply> {
  query: Query;
  reply: Reply;
}

export type TileRoute<Item> = Route<TileQuery, Tiles<Item>>;

/**
 * Text that the viewer keeps between runs, at most 1 MiB, in the user's state folder: `settings`
 * once for the user, `bookmarks` for each trace. Empty if there is none yet.
 */
export type StoredName = 'settings' | 'bookmarks';

interface StoredQuery {
  name: StoredName;
  /** If it is not the trace's, the request fails with status 503. */
  generation?: number;
}

export interface GetRoutes {
  trace: Route<Nothing, TraceSummary>;
  contents: Route<{ since?: string }, Contents>;
  /** A gap counts in full if it touches the scope. */
  counts: Route<Scope, Counts>;
  /** The first 200 of all warnings, also of those that take a scan to find, such as misused locks. */
  warnings: Route<Nothing, { warnings: Warning[]; more: number }>;
  /** From 0 to 1; null if the job is not running or cannot tell. */
  progress: Route<{ of: number }, { fraction: number | null }>;
  memo: Route<StoredQuery, { text: string; version: number }>;

  /** For the id of a site or a lock. Status 404, saying where it looked, if there is no text. */
  source: Route<{ id: Id }, SourceText>;

  site: Route<{ id: Id }, Site>;
  /** Innermost first. */
  stack: Route<{ id: StackId }, { calls: Call[] }>;
  /** As `source`, around a place. */
  'samples/source': Route<SampleScope & CallPlace, CostedSource>;
}

export interface PostRoutes {
  cancel: Route<{ of: number }, Nothing>;
  /** The body is the text. If `version` is not what is stored, it fails with status 412. */
  memo: Route<StoredQuery & { version?: number }, { version: number }>;
  /**
   * The body is one statement. It may use the parameters :from and :to, which default to the whole
   * trace. `limit` is at most 10,000.
   */
  sql: Route<{ from?: Ns; to?: Ns; limit: number }, SqlResult>;

  'live/suspend': Route<Nothing, Nothing>;
  'live/resume': Route<Nothing, Nothing>;
  /** Detaches, or ends the command. The data stays. */
  'live/stop': Route<Nothing, Nothing>;
  /** Once disconnected: attaches or runs the command anew, into a file of its own. */
  'live/start': Route<Nothing, Nothing>;
  /** For a trigger, the value is 1. */
  'live/parameter': Route<{ name: string; value: string }, Nothing>;
  'live/snapshot': Route<SaveQuery, Saved>;
  /** Writes what has arrived so far. It also works once the program has gone. */
  'live/save': Route<SaveQuery, Saved>;
}
