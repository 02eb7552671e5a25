/** Single zones, and what is summed over many: statistics, call tree, find zone, and sites. */
import type {
  Color,
  Cores,
  Id,
  Nothing,
  Ns,
  Page,
  Paging,
  Scope,
  Site,
  Sorting,
  TrackSpan,
  Wide,
} from '../../api/common';
import type { StackId } from '../../api/stacks';
import type { TileQuery, Tiles } from '../../api/tiles';

/** The zone of this track and depth that holds `at`; of several, the one that begins last. */
export interface ZoneQuery {
  track: Id;
  depth: number;
  at: Ns;
}

export interface Zone extends TrackSpan {
  site: Site;
  /** The run-time name, or else the site's. */
  name: string;
  text: string;
  value: Wide | null;
  /** The run-time colour. */
  color: Color;
  flags: number;
  self_ns: Ns;
  discarded_children_ns: Ns;
}

/** Quick enough for a tooltip. The cores are those that the zone itself recorded. */
export interface ZoneDetails extends Zone, Cores {
  stack: StackId;
  /** Zones inside it, at any depth. */
  descendants: number;
  /** Its time less what recording those cost, at least 0; null if that cost is not known. */
  less_overhead_ns: Ns | null;
  /** The outermost first. */
  parents: (TrackSpan & { name: string })[];
}

/** The direct children of one site. */
interface ChildGroup {
  site: Site;
  count: number;
  total_ns: Ns;
  longest: TrackSpan;
}

/** `child` is the first child; `next` and `previous` are of the same kind, on any track, by begin. */
export type ZoneStep = 'child' | 'next' | 'previous';

export interface SiteStatistics extends Distribution {
  site: Site;
  self_ns: Ns;
  deviation_ns: Ns;
  discarded: number;
  discarded_ns: Ns;
  unfinished: number;
}

/** Zones that statistics leave out, being unfinished or cut by the range: their part within it. */
interface PartialZones {
  site: Site;
  count: number;
  total_ns: Ns;
  self_ns: Ns;
}

export interface Statistics extends Page<SiteStatistics> {
  /** Of all rows, searched or not. */
  self_ns: Ns;
  /** The 200 with the most self time, of `partial_sites`. */
  partial: PartialZones[];
  partial_sites: number;
}

/** Of whole and partial zones together, the most first. */
interface SelfTimes {
  self_ns: Ns;
  rows: { site: Site; self_ns: Ns }[];
}

export type StatisticsKey = 'name' | Exclude<keyof SiteStatistics, 'site'>;

interface StatisticsQuery extends Scope, Paging, Sorting<StatisticsKey> {
  /** Part of the site's name, function or file, in any case. */
  search?: string;
  /** Splits every site by run-time name, which takes a scan. A site with no name always is. */
  by_name?: boolean;
}

/**
 * The subtree below `path` (sites from the root; none for the whole tree): its direct children, the
 * heaviest 1,000, and below them the nodes with at least 1 / `parts` of its total; 20,000 at most.
 */
export interface TreeQuery extends Scope {
  direction: 'top_down' | 'bottom_up';
  path?: Id[];
  parts: number;
}

/**
 * `depth` counts from 0 below the path. `children` counts those left out too. The last two come if
 * there are partial zones, which the other figures leave out.
 */
type TreeNode = [
  depth: number,
  site: Id,
  count: number,
  total_ns: Ns,
  self_ns: Ns,
  children: number,
  partial_total_ns?: Ns,
  partial_self_ns?: Ns,
];

export interface Tree {
  /** Of the node at `path`, or of all roots together; bottom-up it is their self time. */
  total_ns: Ns;
  /** Each before its children; siblings by falling total, or bottom-up by falling self time. */
  nodes: TreeNode[];
  sites: Site[];
}

export type Grouping = 'name' | 'text' | 'value' | 'thread' | 'parent';

/** The finished zones of one site, perhaps only some of them. */
export interface FindQuery extends Scope {
  site: Id;
  /** Only the zones that are shown under this name. */
  name?: string;
  /** The unfinished zones in place of the finished ones. */
  unfinished?: boolean;
  /** Measure self time in place of duration, in the limits and in the replies. */
  self: boolean;
  /** Both inclusive. */
  min_ns?: Ns;
  max_ns?: Ns;
  /** Only the zones of the group with this `key`, if one is given. */
  group_by?: Grouping;
  key?: string;
}

export interface Distribution {
  count: number;
  total_ns: Ns;
  min_ns: Ns;
  max_ns: Ns;
  mean_ns: Ns;
  p50_ns: Ns;
  p90_ns: Ns;
  p99_ns: Ns;
}

export interface Histogram extends Distribution {
  deviation_ns: Ns;
  /** Zones that are left out because they have no end. */
  unfinished: number;
  /**
   * At most `bins`, none narrower than 1 ns, with no holes between them, the empty ones too. A bin
   * holds begin <= duration < end.
   */
  bins: [begin: Ns, end: Ns, count: number, total_ns: Ns][];
}

export interface ZoneGroup extends Distribution {
  /** The name, text or value; for thread and parent, the id in decimal. */
  key: string;
  /** The same, but for thread and parent the name. */
  label: string;
}

export const ZONE_UNFINISHED = 1;
export const ZONE_REPAIRED = 2;

/** An lp_span, in order of depth and then time. The last two come only if either is set. */
export type ZoneItem = [
  depth: number,
  begin: Ns,
  end: Ns,
  count: number,
  site: Id,
  flags: number,
  color?: Color,
  name?: string,
];

interface ZoneTiles extends Tiles<ZoneItem> {
  /** Each site that the items name, once. */
  sites: Site[];
}

/** For each track with zones that are open where the trace ends, those zones, innermost first. */
export interface OpenZones {
  tracks: (TrackSpan & { name: string })[][];
  /** Only the first 100 tracks are given. */
  truncated: boolean;
}

/** lapse_status, in lower case and without its prefix. */
export type SiteStatus =
  | 'on'
  | 'off'
  | 'force-on'
  | 'off-with-descendants'
  | 'on-without-children'
  | 'force-on-without-children';

/** A site as the program has it now, whether or not it has recorded anything. */
export interface LiveSite {
  name: string;
  file: string;
  line: number;
  status: SiteStatus;
  /** The one that was set, or -1 if the source decides. */
  threshold_ns: Ns;
  /** What the source gives; 0 for none. */
  source_threshold_ns: Ns;
}

/** Changes the sites with exactly this name. A threshold of -1 goes back to what the source says. */
export interface SiteChange {
  name: string;
  status?: SiteStatus;
  threshold_ns?: Ns;
}

declare module '../../api/trace' {
  interface Counts {
    zones: number;
    unfinished_zones: number;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are tracks. `depths` keeps to that many of the outermost, less the `first_depth` outermost. */
    'timeline/zones': Route<TileQuery & { first_depth?: number; depths?: number }, ZoneTiles>;
    zone: Route<ZoneQuery, { zone: ZoneDetails | null }>;
    /** The 200 with the most time, in that order. */
    'zone/children': Route<ZoneQuery, Page<ChildGroup>>;
    'zone/step': Route<ZoneQuery & { step: ZoneStep }, { zone: TrackSpan | null }>;
    'zones/open': Route<Nothing, OpenZones>;
    /** By name: all sites, or with a scope those with zones in it. `search` is as for `statistics`. */
    sites: Route<Scope & Paging & { search?: string }, Page<Site>>;
    /** The sites with zones or discards in the scope. */
    statistics: Route<StatisticsQuery, Statistics>;
    self_times: Route<Scope & { limit: number }, SelfTimes>;
    tree: Route<TreeQuery, Tree>;
    /** Bins span the shortest to the longest zone, evenly or, with `log`, by equal ratios. */
    'find/histogram': Route<FindQuery & { bins: number; log: boolean }, Histogram>;
    /** By falling total. */
    'find/groups': Route<FindQuery & Paging, Page<ZoneGroup>>;
    /** Texts are cut to 200 bytes. */
    'find/zones': Route<FindQuery & Paging & Sorting<'begin' | 'duration'>, Page<Zone>>;
    /** By name. Like all of `live/`, it fails with a sentence if no program is connected. */
    'live/sites': Route<Scope & Paging & { search?: string }, Page<LiveSite>>;
  }
  interface PostRoutes {
    'live/site': Route<SiteChange, Nothing>;
  }
}
