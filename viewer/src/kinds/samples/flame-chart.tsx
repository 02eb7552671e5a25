/** A thread's samples as nested calls, in its levels wherever it has no zone. */
import { signal } from '@preact/signals';
import type { Id, Ns, Site } from '../../api/common';
import type { StackId } from '../../api/stacks';
import type { TileQuery, Tiles } from '../../api/tiles';
import type { Track } from '../../api/trace';
import { formatCount, formatDuration, formatTime, fullLocation } from '../../base/format';
import { firstWhere } from '../../base/numbers';
import { DEPTH_HEIGHT, depthTop, type Hit, type Strip, type TrackRow } from '../../plugin/kind';
import { showStack } from '../../state/actions';
import { onByDefault, setting } from '../../state/settings';
import { generation } from '../../state/trace';
import { byId, TileCache } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import type { Depths } from '../../tiles/tile';
import { PEEK_HEIGHT } from '../../timeline/layout';
import { Facts } from '../../widgets/Facts';
import type { Point } from '../../widgets/gestures';
import type { Pen } from '../../widgets/pen';
import { depthsInView } from '../zones/paint';

/**
 * Those of one depth are in order of time. `stack` is that of its first sample. If it `goesOn`
 * beyond the tile, it may be longer than is said.
 */
type CallItem = [
  depth: number,
  begin: Ns,
  end: Ns,
  samples: number,
  func: Id,
  stack: StackId,
  goesOn: 0 | 1,
];

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are threads. `levels` has, for each, how many its calls need in this stretch. */
    'timeline/calls': Route<
      TileQuery & Depths,
      Tiles<CallItem> & { functions: Site[]; levels: number[] }
    >;
  }
}

interface TrackCalls {
  byDepth: (CallItem[] | undefined)[];
  functions: Map<Id, Site>;
}

const LEAST_LABEL = 19;

export const showFlameChart = setting('showFlameChart', onByDefault);

/** Only reading all samples would tell how deep a thread goes, so its row grows as tiles do. */
const deepest = signal({ generation: 0, levels: new Map<Id, number>() });

const knownLevels = () =>
  deepest.value.generation === generation.value ? deepest.value.levels : undefined;

function noteLevels(ids: Id[], levels: number[]): void {
  const known = knownLevels();
  const deeper = ids
    .map((id, index) => [id, levels[index] ?? 0] as const)
    .filter(([id, count]) => count > (known?.get(id) ?? 0));
  if (deeper.length > 0)
    deepest.value = {
      generation: generation.value,
      levels: new Map([...(known ?? []), ...deeper]),
    };
}

const callTiles = new TileCache(async (job, query) => {
  const reply = await job.get('timeline/calls', query);
  const functions = new Map(reply.functions.map((each) => [each.id, each]));
  noteLevels(query.ids, reply.levels);
  return byId(reply, (items): TrackCalls => {
    const byDepth: TrackCalls['byDepth'] = [];
    for (const item of items) (byDepth[item[0]] ??= []).push(item);
    return { byDepth, functions };
  });
}, depthsInView);

/** Paler than zones, since their edges are only as exact as the samples are dense. */
function paintCall(pen: Pen, scene: Scene, row: TrackRow, item: CallItem, name: string): void {
  const [depth, left, right] = [item[0], scene.x(item[1]), scene.x(item[2])];
  const [top, peeking] = [depthTop(row, depth), depth === row.depths];
  const bottom = top + (peeking ? PEEK_HEIGHT : DEPTH_HEIGHT) - 1;
  pen.box(
    pen.palette.swatch(name, 0).faded,
    left,
    top,
    right - left > 3 ? right - 1 : right,
    bottom,
  );
  const x = Math.max(left, 0) + 4;
  const room = Math.min(right, pen.width) - x - 3;
  if (!peeking && room >= LEAST_LABEL)
    pen.label(pen.palette.text, name, x, top + (DEPTH_HEIGHT - 1) / 2, room);
}

function paint(pen: Pen, scene: Scene, row: TrackRow): void {
  if (row.collapsed) return;
  scene.drawRow(pen, callTiles, row.id, ({ byDepth, functions }, from, to) => {
    const shown = Math.min(row.depths + 1, row.levels);
    for (let depth = 0; depth < shown && depthTop(row, depth) < pen.height; depth++) {
      const items = byDepth[depth] ?? [];
      const first = firstWhere(items, (item) => item[2] >= from);
      const last = firstWhere(items, (item) => item[1] > to);
      for (const item of items.slice(first, last))
        paintCall(pen, scene, row, item, functions.get(item[4])?.name ?? '');
    }
  });
}

function CallCard({ item: [, begin, end, samples, , , goesOn], of }: { item: CallItem; of: Site }) {
  return (
    <>
      <h3>{of.name}</h3>
      <Facts
        of={[
          ['Time', `${goesOn ? 'at least' : 'about'} ${formatDuration(end - begin)}`],
          ['Samples', `${goesOn ? 'at least ' : ''}${formatCount(samples)}`],
          ['Start', !goesOn && formatTime(begin)],
          ['Source', fullLocation(of)],
        ]}
      />
      <p class="dim">From samples: it may be several calls.</p>
    </>
  );
}

function hit(scene: Scene, row: TrackRow, { x, y }: Point): Hit | undefined {
  const depth = Math.floor(y / DEPTH_HEIGHT);
  if (row.collapsed || depth >= row.depths) return undefined;
  const calls = scene.dataAt(callTiles, row.id, scene.time(x));
  const item = scene.nearest(calls?.byDepth[depth], x, ([, begin, end]) => [begin, end]);
  const called = item && calls?.functions.get(item[4]);
  if (!item || !called) return undefined;
  const span = { track: row.id, depth, begin: item[1], end: item[2] };
  const shown = { title: `First sample in ${called.name}`, facts: [], stack: item[5] };
  const select = () => showStack(shown);
  return { ...span, span, card: <CallCard item={item} of={called} />, select };
}

export const flameChart: Strip = {
  place: 'levels',
  has: (track: Track) => track.samples > 0 && showFlameChart.value,
  levels: (track) => knownLevels()?.get(track.id) ?? 1,
  paint,
  hit,
};
