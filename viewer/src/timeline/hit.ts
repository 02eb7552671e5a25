/** What is drawn at a point of the timeline. */
import type { Id, Ns, Site, ZonePlace } from '../api/common';
import type { SampleItem, ScheduleItem } from '../api/sampling';
import type * as items from '../api/timeline';
import type { Series } from '../api/trace';
import { clamp, firstWhere } from '../base/numbers';
import type { Range } from '../base/time-window';
import { frameSetId } from '../state/selection';
import type { Point } from '../widgets/gestures';
import { DEPTH_HEIGHT, LOCK_HEIGHT, type Row, RULER_HEIGHT, type TrackRow } from './layout';
import { zoneName } from './paint-zones';
import { pictures } from './pictures';
import { headHeight, rowAt } from './rows';
import type { Scene } from './scene';

export type Hit = Range &
  (
    | { kind: 'time' }
    | { kind: 'zone'; place: ZonePlace; name: string; site: Site; item: items.ZoneItem }
    | { kind: 'frame'; set: Id; item: items.FrameItem }
    | { kind: 'mark'; track: Id; item: items.MarkItem }
    | { kind: 'sample'; track: Id; item: SampleItem }
    | { kind: 'spell'; track: Id; item: ScheduleItem }
    | { kind: 'core'; label: string; item: ScheduleItem }
    | { kind: 'lock'; track: Id; lock: items.LockKind; item: items.LockItem; at: Ns }
    | { kind: 'point'; series: Series; label: string; item: items.PointItem }
    | { kind: 'state'; owner: Id; item: items.StateItem }
  );

/** How near the pointer must come to something thin. */
const REACH = 3;

const extentOf = ([begin, end]: [Ns, Ns, ...unknown[]]): [Ns, Ns] => [begin, end];
const moment = (time: Ns): Range => ({ begin: time, end: time });

function hitFrame(scene: Scene, set: Id, x: number): Hit | undefined {
  const item = scene.nearest(scene.dataAt(pictures.frames, set, scene.time(x)), x, REACH, extentOf);
  return item && { kind: 'frame', set, item, begin: item[0], end: item[1] };
}

function hitTrack(scene: Scene, row: TrackRow, { x, y }: Point): Hit | undefined {
  const [track, time, inside] = [row.id, scene.time(x), y - row.top];
  if (inside < row.samplesTop) {
    const marks = row.collapsed ? [] : scene.dataAt(pictures.marks, track, time);
    const item = scene.nearest(marks, x, 2 * REACH, ([at]) => [at, at]);
    return item && { kind: 'mark', track, item, ...moment(item[0]) };
  }
  if (inside < row.runningTop) {
    const item = scene.nearest(
      scene.dataAt(pictures.samples, track, time),
      x,
      2 * REACH,
      ([at]) => [at, at],
    );
    return item && { kind: 'sample', track, item, ...moment(item[0]) };
  }
  if (inside < row.zonesTop) {
    const item = scene.nearest(scene.dataAt(pictures.running, track, time), x, REACH, extentOf);
    return item && { kind: 'spell', track, item, begin: item[0], end: item[1] };
  }
  const lock = row.locks[Math.floor((inside - row.locksTop) / LOCK_HEIGHT)];
  if (lock) {
    const spans = scene.dataAt(pictures.locks, track, time)?.get(lock.id);
    const item = scene.nearest(spans, x, REACH, extentOf);
    if (!item) return undefined;
    const [begin, end] = item;
    // At its end the next wait or hold may have begun.
    return {
      kind: 'lock',
      track,
      lock,
      item,
      begin,
      end,
      at: clamp(time, begin, Math.max(end - 1, begin)),
    };
  }
  const depth = Math.floor((inside - row.zonesTop) / DEPTH_HEIGHT);
  const zones = depth < row.depths ? scene.dataAt(pictures.zones, track, time) : undefined;
  const item = scene.nearest(zones?.byDepth[depth], x, REACH, ([, begin, end]) => [begin, end]);
  const site = item && zones?.sites.get(item[4]);
  if (!zones || !item || !site) return undefined;
  const range = { begin: item[1], end: item[2] };
  const place = { track, depth, ...range };
  return { kind: 'zone', place, name: zoneName(item, zones), site, item, ...range };
}

/** The point nearby, or else the one whose value holds there. */
function hitSeries(scene: Scene, { label }: Row, series: Series, x: number): Hit | undefined {
  const points = scene.dataAt(pictures.series, series.id, scene.time(x)) ?? [];
  const item =
    scene.nearest(points, x, 2 * REACH, ([at]) => [at, at]) ??
    points[firstWhere(points, ([at]) => scene.x(at) > x) - 1];
  return item && { kind: 'point', series, label, item, ...moment(item[0]) };
}

function hitCore(scene: Scene, { id, label }: Row, x: number): Hit | undefined {
  const item = scene.nearest(scene.dataAt(pictures.cores, id, scene.time(x)), x, REACH, extentOf);
  return item && { kind: 'core', label, item, begin: item[0], end: item[1] };
}

function hitState(scene: Scene, row: Row, x: number): Hit | undefined {
  const of = (id: Id) => scene.dataAt(pictures.states, id, scene.time(x)) ?? [];
  const states = [...of(row.owner), ...of(row.id)];
  const crashes = states.filter((state) => state[2] === 'crash');
  const item = scene.nearest([...states, ...crashes], x, REACH, extentOf);
  const owner = item && of(row.id).includes(item) ? row.id : row.owner;
  return item && { kind: 'state', owner, item, begin: item[0], end: item[1] };
}

export function hitTest(scene: Scene, at: Point): Hit | undefined {
  if (at.y < RULER_HEIGHT) return { kind: 'time', ...moment(scene.time(at.x)) };
  if (at.y < headHeight.value) return hitFrame(scene, frameSetId.value, at.x);
  const row = rowAt(at.y);
  if (!row) return undefined;
  if (row.kind === 'core') return hitCore(scene, row, at.x);
  const state = hitState(scene, row, at.x);
  if (state?.kind === 'state' && state.item[2] === 'crash') return state;
  if (row.kind === 'track') return hitTrack(scene, row, at) ?? state;
  const isMissing = state?.kind === 'state' && state.item[2] === 'missing';
  if (row.kind === 'series' && !isMissing) return hitSeries(scene, row, row.series, at.x) ?? state;
  return (row.kind === 'frames' ? hitFrame(scene, row.id, at.x) : undefined) ?? state;
}
