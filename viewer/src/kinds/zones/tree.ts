/** The server's flat list of call tree nodes as a tree, for the call tree and the flame graph. */
import type { Ns, Site } from '../../api/common';
import type { Tree, TreeQuery } from './api';

/** Nodes under one part in this many of the whole come only on request: about a pixel's worth. */
export const PARTS = 2000;

export type Direction = TreeQuery['direction'];

export const DIRECTIONS: [Direction, string][] = [
  ['top_down', 'Top down'],
  ['bottom_up', 'Bottom up'],
];

export interface CallNode {
  site: Site;
  parent: CallNode | null;
  /** The sites from the root, joined by commas. */
  key: string;
  depth: number;
  count: number;
  total: Ns;
  self: Ns;
  /** The part of its weight from zones that are unfinished or that the range cuts. */
  partial: Ns;
  /** What it is ordered and sized by: its total, or bottom-up its self time, with `partial`. */
  weight: Ns;
  /** The weight of its earlier siblings and of those of its ancestors: its place in a flame graph. */
  offset: Ns;
  children: CallNode[];
  /** With those that the server left out. */
  childCount: number;
}

/** The nodes of a reply, as children of `root` if it was asked for with that node's path. */
export function buildTree(
  tree: Tree,
  direction: Direction,
  root: CallNode | null = null,
): CallNode[] {
  const sites = new Map(tree.sites.map((site) => [site.id, site]));
  const [tops, open]: [CallNode[], CallNode[]] = [[], []];
  for (const [level, id, count, total, self, childCount, ...partials] of tree.nodes) {
    const site = sites.get(id);
    if (!site) continue;
    const parent = open[level - 1] ?? root;
    const siblings = open[level - 1]?.children ?? tops;
    const before = siblings.at(-1);
    const partial = partials[direction === 'top_down' ? 0 : 1] ?? 0;
    const node = {
      site,
      parent,
      key: parent ? `${parent.key},${id}` : String(id),
      depth: parent ? parent.depth + 1 : 0,
      weight: (direction === 'top_down' ? total : self) + partial,
      partial,
      offset: before ? before.offset + before.weight : (parent?.offset ?? 0),
      count,
      total,
      self,
      childCount,
      children: [],
    };
    siblings.push(node);
    open[level] = node;
  }
  return tops;
}

export function flatten(nodes: CallNode[], isOpen?: (node: CallNode) => boolean): CallNode[] {
  const rows: CallNode[] = [];
  const visit = (node: CallNode) => {
    rows.push(node);
    if (isOpen?.(node) ?? true) node.children.forEach(visit);
  };
  nodes.forEach(visit);
  return rows;
}
