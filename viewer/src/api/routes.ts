/** Every route under `api/`, with its parameters and its reply. common.ts has the conventions. */
import type { Id, Nothing, Ns, Page, Paging, Scope, Site, Sorting, ZonePlace } from './common';
import type * as events from './events';
import type * as frames from './frames';
import type * as imbalance from './imbalance';
import type * as live from './live';
import type * as sampling from './sampling';
import type * as timeline from './timeline';
import type * as trace from './trace';
import type * as zones from './zones';

interface Route<Query, Reply> {
  query: Query;
  reply: Reply;
}

type PictureRoute<Reply> = Route<timeline.PictureQuery, Reply>;

/**
 * Text that the viewer keeps between runs, at most 1 MiB, in the user's state folder: `settings`
 * once for the user, `bookmarks` for each trace. Empty if there is none yet.
 */
export type Memo = 'settings' | 'bookmarks';

export interface MemoQuery {
  name: Memo;
  /** If it is not the trace's, the request fails with status 503. */
  generation?: number;
}

export interface GetRoutes {
  trace: Route<Nothing, trace.TraceSummary>;
  contents: Route<{ since?: string }, trace.Contents>;
  /** A gap counts in full if it touches the scope. */
  counts: Route<Scope, trace.Counts>;
  /** The first 200 of all warnings, also of those that take a scan to find, such as misused locks. */
  warnings: Route<Nothing, { warnings: trace.Warning[]; more: number }>;
  crashes: Route<Paging, Page<events.Crash>>;
  /** From 0 to 1; null if the job is not running or cannot tell. */
  progress: Route<{ of: number }, { fraction: number | null }>;
  memo: Route<MemoQuery, { text: string; version: number }>;

  /** Ids are tracks. `depths` keeps to that many of the outermost, less the `first_depth` outermost. */
  'timeline/zones': Route<
    timeline.PictureQuery & { first_depth?: number; depths?: number },
    timeline.ZonePicture
  >;
  /** Ids are tracks. */
  'timeline/marks': PictureRoute<timeline.Picture<timeline.MarkItem>>;
  'timeline/locks': PictureRoute<timeline.LockPicture>;
  'timeline/flows': PictureRoute<timeline.Picture<timeline.FlowItem>>;
  /** Ids are tracks or processes. */
  'timeline/states': PictureRoute<timeline.Picture<timeline.StateItem>>;
  /** Ids are frame sets. */
  'timeline/frames': PictureRoute<timeline.Picture<timeline.FrameItem>>;
  /** Ids are plots or memory pools. */
  'timeline/series': PictureRoute<timeline.Picture<timeline.PointItem>>;

  /** Ids are threads. */
  'timeline/samples': PictureRoute<timeline.Picture<sampling.SampleItem>>;
  'timeline/running': PictureRoute<timeline.Picture<sampling.ScheduleItem>>;
  /** Ids are cores. */
  'timeline/cores': PictureRoute<timeline.Picture<sampling.ScheduleItem>>;
  /** Those that a thread ran on, by machine and number. */
  cores: Route<Nothing, { cores: sampling.Core[] }>;

  frame: Route<frames.FrameQuery, { frame: frames.Frame | null }>;
  'frames/bars': Route<frames.FrameBarsQuery, { bars: frames.FrameBar[] }>;
  'frames/statistics': Route<
    { set: Id; from?: Ns; to?: Ns; budget_ns: Ns; limit: number },
    frames.FrameStatistics
  >;
  'frames/explain': Route<{ set: Id; number: number }, frames.FrameExplanation>;

  zone: Route<zones.ZoneQuery, { zone: zones.ZoneDetails | null }>;
  /** The 200 with the most time, in that order. */
  'zone/children': Route<zones.ZoneQuery, Page<zones.ChildGroup>>;
  'zone/step': Route<zones.ZoneQuery & { step: zones.ZoneStep }, { zone: ZonePlace | null }>;
  'zone/running': Route<zones.ZoneQuery, sampling.ZoneSchedule>;
  /** For the id of a site or a lock. Status 404, saying where it looked, if there is no text. */
  source: Route<{ id: Id }, zones.SourceText>;

  /** By name: all sites, or with a scope those with zones in it. `search` is as for `statistics`. */
  sites: Route<Scope & Paging & { search?: string }, Page<Site>>;
  site: Route<{ id: Id }, Site>;
  /** The sites with zones or discards in the scope. */
  statistics: Route<zones.StatisticsQuery, zones.Statistics>;
  self_times: Route<Scope & { limit: number }, zones.SelfTimes>;
  tree: Route<zones.TreeQuery, zones.Tree>;
  /** Innermost first. */
  stack: Route<{ id: sampling.StackId }, { calls: sampling.Call[] }>;
  'samples/spots': Route<sampling.SpotsQuery, Page<sampling.HotSpot> & sampling.Sampled>;
  /** Its sites are functions, and its counts are of samples. */
  'samples/tree': Route<zones.TreeQuery & sampling.SampleScope, zones.Tree>;
  /** As `source`, around a place. */
  'samples/source': Route<sampling.SampleScope & sampling.CallPlace, sampling.CostedSource>;

  /** Bins span the shortest to the longest zone, evenly or, with `log`, by equal ratios. */
  'find/histogram': Route<zones.FindQuery & { bins: number; log: boolean }, zones.Histogram>;
  /** By falling total. */
  'find/groups': Route<zones.FindQuery & Paging, Page<zones.ZoneGroup>>;
  /** Texts are cut to 200 bytes. */
  'find/zones': Route<zones.FindQuery & Paging & Sorting<'begin' | 'duration'>, Page<zones.Zone>>;
  /** `matched` counts the zones that both traces have, searched or not. */
  compare: Route<zones.CompareQuery, Page<zones.Comparison> & { matched: number }>;
  /** Up to 100 other traces in the open one's folder (live: the working folder), newest first. */
  'compare/candidates': Route<Nothing, { paths: string[] }>;

  messages: Route<events.MessagesQuery, Page<events.Message>>;
  /** By falling wait. */
  locks: Route<Scope & Paging, Page<events.LockStatistics>>;
  /** The longest 200 waits for locks of one kind, in that order. */
  'locks/waits': Route<Scope & { lock: Id }, { rows: events.LockWait[] }>;
  'locks/moment': Route<{ track: Id; lock: Id; at: Ns }, { moment: timeline.LockMoment | null }>;
  memory: Route<Scope, { rows: events.PoolStatistics[] }>;
  /** By falling live bytes, then allocated bytes. */
  'memory/sites': Route<Scope & Paging & { pool: Id; by_stack?: boolean }, Page<events.SiteMemory>>;
  /** Work before waiting, each by falling time between maximum and mean. */
  imbalance: Route<
    Scope & Paging & { across: imbalance.Across },
    Page<imbalance.Spread> & { clock_error_ns: Ns | null }
  >;
  /** In order of rank. `name` is that of the row's site. */
  'imbalance/zone': Route<Scope & { site: Id; name?: string }, { rows: imbalance.RankTime[] }>;
  /** The 1,000 peers that were waited for most, in that order. */
  'imbalance/peers': Route<Scope, { rows: imbalance.PeerWait[] }>;

  'zones/open': Route<Nothing, live.OpenZones>;

  /** By name. Like all of `live/`, it fails with a sentence if no program is connected. */
  'live/sites': Route<Scope & Paging & { search?: string }, Page<live.LiveSite>>;
}

export interface PostRoutes {
  cancel: Route<{ of: number }, Nothing>;
  /** The body is the text. If `version` is not what is stored, it fails with status 412. */
  memo: Route<MemoQuery & { version?: number }, { version: number }>;
  /**
   * The body is one statement. It may use the parameters :from and :to, which default to the whole
   * trace. `limit` is at most 10,000.
   */
  sql: Route<{ from?: Ns; to?: Ns; limit: number }, events.SqlResult>;

  'live/suspend': Route<Nothing, Nothing>;
  'live/resume': Route<Nothing, Nothing>;
  'live/sampling': Route<{ on: boolean }, Nothing>;
  /** Fails with a sentence where the system forbids recording context switches. */
  'live/switches': Route<{ on: boolean }, Nothing>;
  /** Detaches, or ends the command. The data stays. */
  'live/stop': Route<Nothing, Nothing>;
  /** Once disconnected: attaches or runs the command anew, into a file of its own. */
  'live/start': Route<Nothing, Nothing>;
  'live/site': Route<live.SiteChange, Nothing>;
  /** For a trigger, the value is 1. */
  'live/parameter': Route<{ name: string; value: string }, Nothing>;
  'live/snapshot': Route<live.SaveQuery, live.Saved>;
  /** Writes what has arrived so far. It also works once the program has gone. */
  'live/save': Route<live.SaveQuery, live.Saved>;
}
