/** One painting of the timeline: ask for what is in view, then draw what is at hand. */
import type { Id, ZonePlace } from '../api/common';
import { frameSetId, zone } from '../state/selection';
import { settings } from '../state/settings';
import { contents } from '../state/trace';
import { destination, following, followOn, view } from '../state/view';
import type { Pen } from '../widgets/pen';
import { DEPTH_HEIGHT, type Row, RULER_HEIGHT, type TrackRow } from './layout';
import { paintFlows, paintLocks, paintMarks, paintStates } from './paint-events';
import * as ruler from './paint-ruler';
import { paintCore, paintRunning, paintSamples } from './paint-schedule';
import { paintSeries } from './paint-series';
import { depthTop, outlineZone, paintZones } from './paint-zones';
import { waitingCaches } from './picture-cache';
import { pictures } from './pictures';
import { headHeight, layout, type Region, regions, timelineHeight } from './rows';
import { Scene } from './scene';
import type { Depths } from './shots';

/** With more tracks than this, flows are shown only from those on screen. */
const MOST_FLOW_SOURCES = 64;

const idsOf = (rows: { id: Id }[]) => rows.map(({ id }) => id);
const processOf = (row: Row) => row.owner || row.id;
const isOfCores = ({ kind }: Row) => kind === 'core' || kind === 'cores';
const hasStates = ({ kind }: Row) => kind === 'track' || kind === 'series' || kind === 'frames';

function flowSources(rows: Row[]): Id[] {
  const { tracks, flow_events: flows } = contents.value;
  if (flows === 0 || !settings.value.showFlows) return [];
  return idsOf(
    tracks.length <= MOST_FLOW_SOURCES ? tracks : rows.filter((row) => row.kind === 'track'),
  );
}

/** Down to the depth that peeps out or the edge of the screen, in steps so that scrolling asks seldom. */
function depthsInView(tracks: TrackRow[]): Depths {
  const depthAt = (row: TrackRow, y: number) => (y - depthTop(row, 0)) / DEPTH_HEIGHT;
  const lowest = (row: TrackRow) => Math.min(row.depths + 1, depthAt(row, timelineHeight.value));
  const last = Math.max(1, ...tracks.map(lowest));
  const first = Math.min(last, ...tracks.map((row) => depthAt(row, 0)));
  return { first_depth: 16 * Math.floor(Math.max(first, 0) / 16), depths: 4 * Math.ceil(last / 4) };
}

/** In a glide this asks for where it ends, so that the picture is there on arrival. */
function askForPictures(rows: Row[], width: number): void {
  const tracks = rows.filter((row) => row.kind === 'track');
  const open = tracks.filter(({ collapsed }) => !collapsed);
  const sets = idsOf(rows.filter(({ kind }) => kind === 'frames'));
  pictures.zones.want(idsOf(tracks), destination.value, width, depthsInView(tracks));
  const wanted = {
    frames: frameSetId.value ? [frameSetId.value, ...sets] : sets,
    states: [
      ...new Set(rows.filter((row) => !isOfCores(row)).map(processOf)),
      ...idsOf(rows.filter(hasStates)),
    ],
    samples: idsOf(tracks.filter((row) => row.runningTop > row.samplesTop)),
    running: idsOf(tracks.filter((row) => row.zonesTop > row.runningTop)),
    cores: idsOf(rows.filter(({ kind }) => kind === 'core')),
    marks: idsOf(open.filter(({ track }) => track.marks > 0)),
    locks: settings.value.showLocks ? idsOf(open.filter(({ track }) => track.lock_events > 0)) : [],
    series: idsOf(rows.filter(({ kind }) => kind === 'series')),
    flows: flowSources(rows),
  };
  for (const [name, ids] of Object.entries(wanted))
    pictures[name as keyof typeof pictures].want(ids, destination.value, width);
}

function paintRow(pen: Pen, scene: Scene, row: Row, region: Region, hovered: ZonePlace | null) {
  const bottom = row.top + row.height;
  if (row.kind === 'process' || row.kind === 'cores')
    pen.box(pen.palette.surface, 0, row.top, pen.width, bottom);
  else if (row.kind === 'frames') ruler.paintFrames(pen, scene, row.id, row.top + 2);
  else if (row.kind === 'series') paintSeries(pen, scene, row, row.series);
  else if (row.kind !== 'track') paintCore(pen, scene, row);
  else {
    paintZones(pen, scene, row, region);
    paintSamples(pen, scene, row);
    paintRunning(pen, scene, row);
    if (!row.collapsed) paintMarks(pen, scene, row);
    paintLocks(pen, scene, row);
  }
  if (hasStates(row)) paintStates(pen, scene, row, row.id, true);
  const firstOfProcess = region.rows.find((other) => processOf(other) === processOf(row)) === row;
  paintStates(pen, scene, row, processOf(row), firstOfProcess);
  pen.horizontal(pen.palette.grid, bottom - 1);
  if (row.kind !== 'track') return;
  if (hovered) outlineZone(pen, scene, row, hovered, 1);
  if (zone.value) outlineZone(pen, scene, row, zone.value, 2);
}

export function paintTimeline(pen: Pen, hovered: ZonePlace | null): void {
  const scene = new Scene(view.value, pen.width);
  const rows = regions.value.flatMap((region) => region.rows);
  askForPictures(rows, pen.width);

  ruler.paintFrameLines(pen, scene, frameSetId.value);
  for (const region of regions.value) {
    pen.clipped(0, region.top, pen.width, region.bottom, () => {
      for (const row of region.rows) paintRow(pen, scene, row, region, hovered);
    });
    if (region.rows[0]?.pinned) pen.horizontal(pen.palette.accent, region.bottom - 1);
  }

  const order = (id?: Id) => layout.value.scrolling.findIndex((row) => row.id === id);
  const offScreen = (id: Id) => (order(id) < order(rows.at(-1)?.id) ? 0 : pen.height + 20);
  const tracks = rows.filter((row) => row.kind === 'track');
  paintFlows(pen, scene, flowSources(rows), tracks, offScreen);

  ruler.paintRuler(pen, scene, headHeight.value);
  ruler.paintFrames(pen, scene, frameSetId.value, RULER_HEIGHT);
  ruler.paintBookmarks(pen, scene);
  ruler.paintSelection(pen, scene);
  if (following.value) followOn(waitingCaches.value === 0);
}
