/** Single zones, and what is summed over many: statistics, call tree, find zone, comparison. */
import type { Color, Id, Ns, Page, Paging, Scope, Site, Sorting, Wide, ZonePlace } from './common';
import type { Cores, StackId } from './sampling';

/** The zone of this track and depth that holds `at`; of several, the one that begins last. */
export interface ZoneQuery {
  track: Id;
  depth: number;
  at: Ns;
}

export interface Zone extends ZonePlace {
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
  parents: (ZonePlace & { name: string })[];
}

/** The direct children of one site. */
export interface ChildGroup {
  site: Site;
  count: number;
  total_ns: Ns;
  longest: ZonePlace;
}

/** `child` is the first child; `next` and `previous` are of the same kind, on any track, by begin. */
export type ZoneStep = 'child' | 'next' | 'previous';

export interface SourceText {
  /** Where the text came from: a path on the server's machine, or empty if it is in the trace. */
  path: string;
  /** The file on disk is newer than the recording. */
  changed: boolean;
  /** Up to 200 lines on each side of the definition's line. */
  first_line: number;
  lines: string[];
}

export interface SiteStatistics {
  site: Site;
  count: number;
  total_ns: Ns;
  self_ns: Ns;
  min_ns: Ns;
  max_ns: Ns;
  mean_ns: Ns;
  deviation_ns: Ns;
  p50_ns: Ns;
  p90_ns: Ns;
  p99_ns: Ns;
  discarded: number;
  discarded_ns: Ns;
  unfinished: number;
}

/** Zones that statistics leave out, being unfinished or cut by the range: their part within it. */
export interface PartialZones {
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
export interface SelfTimes {
  self_ns: Ns;
  rows: { site: Site; self_ns: Ns }[];
}

export type StatisticsKey = 'name' | Exclude<keyof SiteStatistics, 'site'>;

export interface StatisticsQuery extends Scope, Paging, Sorting<StatisticsKey> {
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
export type TreeNode = [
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

export interface CompareQuery extends Scope, Paging {
  /** A trace on the server's machine. The scope limits it too; threads match by name. */
  base: string;
  /** Limits `base` to its own frame of this set and number, in place of `from` and `to`. */
  set?: Id;
  frame?: number;
  search?: string;
}

export interface CompareSide {
  count: number;
  total_ns: Ns;
  mean_ns: Ns;
  p50_ns: Ns;
}

/** As `lapse diff BASE TRACE` has it, and in its order. */
export interface Comparison {
  name: string;
  /** With its place, if several sites have the name. */
  label: string;
  /** In the open trace, or 0. */
  site: Id;
  /** `name` is a run-time name of that site. */
  by_name: boolean;
  base: CompareSide | null;
  current: CompareSide | null;
  /** 0.3 is 30 % slower. Null if one side lacks the zone. */
  change: number | null;
  verdict: 'slower' | 'faster' | 'same' | 'added' | 'removed';
}
