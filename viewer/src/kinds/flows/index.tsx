/** Flows: arrows from the zone where work was handed over to the one that took it up. */
import { signal } from '@preact/signals';
import type { Id, Ns } from '../../api/common';
import { firstWhere } from '../../base/numbers';
import { DEPTH_HEIGHT, depthTop, type Kind, type TrackRow } from '../../plugin/kind';
import { selectedSpan } from '../../state/selection';
import { onByDefault, setting } from '../../state/settings';
import { contents } from '../../state/trace';
import { tilesOf } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import { layout, rowsOnScreen, tracksOnScreen } from '../../timeline/rows';
import { bind, Check } from '../../widgets/controls';
import type { Pen } from '../../widgets/pen';
import { zoneTiles } from '../zones/paint';
import type { FlowItem } from './api';

/** More arrows than this hide the zones, so then only those of the selected zone are drawn. */
const MOST_FLOWS = 60;
/** With more tracks than this, flows are shown only from those on screen. */
const MOST_FLOW_SOURCES = 64;

const showFlows = setting('showFlows', onByDefault);
const areCut = signal(false);
const flowTiles = tilesOf('timeline/flows');

function flowSources(): { id: Id }[] {
  const { tracks, flow_events: events } = contents.value;
  if (!events || !showFlows.value) return [];
  return tracks.length <= MOST_FLOW_SOURCES ? tracks : tracksOnScreen.value;
}

/** The middle of the deepest zone that is drawn at `time`. */
function flowAnchor(scene: Scene, row: TrackRow, time: Ns): number {
  const zones = scene.dataAt(zoneTiles, row.id, time);
  const holds = (depth: number) => {
    const items = zones?.byDepth[depth] ?? [];
    return (items[firstWhere(items, (item) => item[2] >= time)]?.[1] ?? Infinity) <= time;
  };
  let depth = 0;
  while (depth + 1 < row.depths && holds(depth + 1)) depth++;
  return depthTop(row, depth) + DEPTH_HEIGHT / 2;
}

function paintFlows(pen: Pen, scene: Scene): void {
  const selected = selectedSpan.value;
  const touches = (track: Id, time: Ns) =>
    selected?.track === track && selected.begin <= time && time <= selected.end;
  const legs = flowSources().flatMap(({ id: source }) => {
    scene.want(flowTiles, source);
    const flows = scene.dataAt(flowTiles, source, scene.time(scene.width / 2)) ?? [];
    const crosses = ([begin, end]: FlowItem) => scene.x(end) >= 0 && scene.x(begin) <= scene.width;
    return flows.filter(crosses).map(([begin, end, target]) => {
      return { source, target, begin, end, lit: touches(source, begin) || touches(target, end) };
    });
  });
  const order = (id?: Id) => layout.value.scrolling.findIndex((row) => row.id === id);
  const offScreen = (id: Id) =>
    order(id) < order(rowsOnScreen.value.at(-1)?.id) ? 0 : pen.height + 20;
  const point = (track: Id, time: Ns) => {
    const row = tracksOnScreen.value.find(({ id }) => id === track);
    const x = Math.max(Math.min(scene.x(time), 3 * pen.width), -2 * pen.width);
    return [x, row ? flowAnchor(scene, row, time) : offScreen(track)] as const;
  };
  // A line with neither end in view says nothing.
  const inView = (time: Ns) => scene.x(time) >= 0 && scene.x(time) <= scene.width;
  const telling = legs.filter(({ begin, end, lit }) => lit || inView(begin) || inView(end));
  const chosen = telling.length > MOST_FLOWS ? telling.filter(({ lit }) => lit) : telling;
  const drawn = chosen.slice(0, 4 * MOST_FLOWS);
  areCut.value = drawn.length < telling.length;
  for (const { source, target, begin, end, lit } of drawn) {
    const [[x0, y0], [x1, y1]] = [point(source, begin), point(target, end)];
    const [color, bend] = [pen.palette.text, Math.max((x1 - x0) / 2, 14)];
    pen.translucent(lit ? 1 : 0.45, () => {
      pen.stroke(color, lit ? 1.5 : 1, (path) => {
        path.moveTo(x0, y0);
        path.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1 - 3, y1);
      });
      pen.fill(color, (path) => path.arc(x0, y0, 2, 0, 2 * Math.PI));
      pen.polygon(color, [
        [x1, y1],
        [x1 - 6, y1 - 3],
        [x1 - 6, y1 + 3],
      ]);
    });
  }
}

export const flows: Kind = {
  slots: {
    timelineNotes: () => areCut.value && <span>Too many flows: zoom in, or select a zone</span>,
    timelineSettings: () => <Check label="Show flows" {...bind(showFlows)} />,
  },
  paintOver: paintFlows,
};
