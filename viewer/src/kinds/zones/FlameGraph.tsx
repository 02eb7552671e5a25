/** A tree of zones or of sampled functions as a flame graph, hanging from the top. A click narrows it. */
import { useSignal } from '@preact/signals';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Site } from '../../api/common';
import {
  formatCount,
  formatDuration,
  formatShare,
  fullLocation,
  siteLabel,
} from '../../base/format';
import { clamp } from '../../base/numbers';
import { Canvas } from '../../widgets/Canvas';
import { SiteName } from '../../widgets/cells';
import { Facts } from '../../widgets/Facts';
import type { Gestures, Point } from '../../widgets/gestures';
import type { Pen } from '../../widgets/pen';
import { Tooltip } from '../../widgets/Tooltip';
import type { Size } from '../../widgets/use-size';
import type { Tree } from './api';
import { pointAtSite } from './state';
import { buildTree, type CallNode, type Direction, flatten } from './tree';

const LEVEL_HEIGHT = 18;
/** As the route `tree` has it. */
const MOST_ROOTS = 1000;

/** What a tree's weights are, and what its figures are called. */
export interface Measure {
  format: (amount: number) => string;
  total: string;
  self: string;
  /** Without it, a node's count is not shown. */
  count?: string;
}

export const timeIn = (count: string): Measure => ({
  format: formatDuration,
  total: 'Total',
  self: 'Self time',
  count,
});

function sitesTo(node: CallNode): Site[] {
  return [...(node.parent ? sitesTo(node.parent) : []), node.site];
}

function NodeCard({ node, total, measure }: { node: CallNode; total: number; measure: Measure }) {
  return (
    <>
      <h3>
        <SiteName site={node.site} />
      </h3>
      <Facts
        of={[
          ['Share', formatShare(node.weight, total)],
          [measure.total, measure.format(node.total)],
          [measure.self, measure.format(node.self)],
          ['In partial zones', node.partial > 0 && formatDuration(node.partial)],
          [measure.count ?? '', measure.count !== undefined && formatCount(node.count)],
          ['Source', fullLocation(node.site)],
        ]}
      />
    </>
  );
}

interface GraphProps {
  tree: Tree;
  direction: Direction;
  /** Its sites are functions, which the timeline does not show. */
  sampled?: boolean;
  measure: Measure;
  onNarrow: (sites: Site[]) => void;
  onWiden: () => void;
}

export function FlameGraph({ tree, direction, sampled, measure, onNarrow, onWiden }: GraphProps) {
  const roots = useMemo(() => buildTree(tree, direction), [tree]);
  const nodes = useMemo(() => flatten(roots), [roots]);
  // By key, since a live tree is replaced under the pointer.
  const [hoveredKey, setHoveredKey] = useState<string>();
  const [cursorKey, setCursorKey] = useState('');
  const scroll = useSignal(0);
  const cursor = nodes.find(({ key }) => key === cursorKey);
  const hovered = nodes.find(({ key }) => key === hoveredKey) ?? null;
  const total = Math.max(tree.total_ns, 1);
  useEffect(() => {
    pointAtSite(sampled ? null : hovered);
    return () => pointAtSite(null);
  }, [hovered]);

  function paint(pen: Pen): void {
    for (const node of nodes) {
      const top = node.depth * LEVEL_HEIGHT - scroll.value + 2;
      if (top < -LEVEL_HEIGHT || top > pen.height) continue;
      const left = (node.offset / total) * pen.width;
      const right = left + (node.weight / total) * pen.width - 1;
      const bottom = top + LEVEL_HEIGHT - 1;
      const { fill, text } = pen.palette.swatch(node.site.name, node.site.color);
      pen.box(fill, left, top, right, bottom);
      const [room, y] = [right - left - 8, (top + bottom) / 2];
      const used = room > 18 ? pen.label(text, siteLabel(node.site), left + 4, y, room) + 7 : room;
      const amount = measure.format(node.weight);
      if (room - used > pen.measure(amount))
        pen.translucent(0.62, () => pen.label(text, amount, left + 4 + used, y));
      if (node === hovered || node === cursor)
        pen.outline(pen.palette.text, left, top, right, bottom, node === cursor ? 2 : 1);
    }
  }

  function gestures({ width, height }: Size): Gestures {
    const nodeAt = ({ x, y }: Point) => {
      const depth = Math.floor((y + scroll.value - 2) / LEVEL_HEIGHT);
      const time = (x / width) * total;
      return nodes.find(
        (node) => node.depth === depth && node.offset <= time && time < node.offset + node.weight,
      );
    };
    const scrollBy = (pixels: number) => {
      const levels = nodes.reduce((most, { depth }) => Math.max(most, depth + 2), 0);
      scroll.value = clamp(scroll.value + pixels, 0, levels * LEVEL_HEIGHT - height);
    };
    return {
      hover: (at) => setHoveredKey(at ? nodeAt(at)?.key : undefined),
      scroll: ({ y }) => scrollBy(y),
      drag: () => ({ move: (_, by) => scrollBy(-by.y) }),
      click: (at) => narrowTo(nodeAt(at)),
    };
  }

  function narrowTo(node: CallNode | undefined): void {
    if (!node?.childCount) return;
    setHoveredKey(undefined);
    scroll.value = 0;
    onNarrow(sitesTo(node));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const siblings = cursor?.parent?.children ?? roots;
    const beside = (step: number) => cursor && siblings[siblings.indexOf(cursor) + step];
    const moves: Record<string, CallNode | null | undefined> = {
      ArrowDown: cursor?.children[0],
      ArrowUp: cursor?.parent,
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
    };
    if (event.key in moves) {
      const next = moves[event.key] ?? cursor ?? roots[0];
      setCursorKey(next?.key ?? '');
      scroll.value = Math.max((next?.depth ?? 0) - 5, 0) * LEVEL_HEIGHT;
    } else if (event.key === 'Enter') narrowTo(cursor);
    else if (event.key === 'Backspace') onWiden();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <div class="canvas-box">
        <Canvas label="Flame graph" paint={paint} gestures={gestures} onKeyDown={onKeyDown} />
      </div>
      <Unlisted roots={roots} total={total} format={measure.format} />
      {cursor && (
        <div class="toolbar" role="status">
          <SiteName site={cursor.site} /> {measure.format(cursor.weight)},{' '}
          {formatShare(cursor.weight, total)}
        </div>
      )}
      {hovered && (
        <Tooltip>
          <NodeCard node={hovered} total={total} measure={measure} />
        </Tooltip>
      )}
    </>
  );
}

interface UnlistedProps {
  roots: CallNode[];
  total: number;
  format?: Measure['format'];
}

/** A tree's top level is cut to its heaviest nodes. */
export function Unlisted({ roots, total, format = formatDuration }: UnlistedProps) {
  const rest = roots.reduce((left, { weight }) => left - weight, total);
  return (
    roots.length >= MOST_ROOTS &&
    rest > 0 && (
      <p class="more">
        The heaviest {formatCount(roots.length)}. The others have {format(rest)},{' '}
        {formatShare(rest, total)}.
      </p>
    )
  );
}
