/** A track's zones. This is the loop that decides how quickly the timeline redraws. */
import { computed } from '@preact/signals';
import type { Id, Ns, Site, TrackSpan } from '../../api/common';
import { formatCount, formatDuration } from '../../base/format';
import { firstWhere } from '../../base/numbers';
import { DEPTH_HEIGHT, depthTop, type TrackRow } from '../../plugin/kind';
import type { Swatch } from '../../state/theme';
import { summary } from '../../state/trace';
import { byId, TileCache } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import type { Depths } from '../../tiles/tile';
import { PEEK_HEIGHT } from '../../timeline/layout';
import { timelineHeight, tracksOnScreen } from '../../timeline/rows';
import type { Pen } from '../../widgets/pen';
import { ZONE_UNFINISHED, type ZoneItem } from './api';
import { intoDepths } from './bands';
import { highlight } from './state';

const LEAST_LABEL = 26;
/** The overhead and the timer's resolution are marked once they are this many pixels wide. */
const LEAST_MARK = 16;

interface TrackZones {
  byDepth: (ZoneItem[] | undefined)[];
  sites: Map<Id, Site>;
}

/** Down to the depth that peeps out or the edge of the screen, in steps so that scrolling asks seldom. */
export const depthsInView = computed((): Depths => {
  const depthAt = (row: TrackRow, y: number) => (y - depthTop(row, 0)) / DEPTH_HEIGHT;
  const lowest = (row: TrackRow) => Math.min(row.depths + 1, depthAt(row, timelineHeight.value));
  const last = Math.max(1, ...tracksOnScreen.value.map(lowest));
  const first = Math.min(last, ...tracksOnScreen.value.map((row) => depthAt(row, 0)));
  return { first_depth: 16 * Math.floor(Math.max(first, 0) / 16), depths: 4 * Math.ceil(last / 4) };
});

export const zoneTiles = new TileCache(async (job, query) => {
  const reply = await job.get('timeline/zones', query);
  const sites = new Map(reply.sites.map((site) => [site.id, site]));
  return byId(reply, (items): TrackZones => ({
    byDepth: intoDepths(items, query.resolution),
    sites,
  }));
}, depthsInView);

const zoneCost = computed(() => summary.value?.zone_cost_ns);
const timerResolution = computed(() => summary.value?.timer_resolution_ns);

/** The zone cost and the timer's resolution if they are wide enough to mark, or else 0. */
export function fineMarks(pixelsPerNs: number): { cost: number; resolution: number } {
  const visible = (ns?: number | null) => (ns && ns * pixelsPerNs >= LEAST_MARK ? ns : 0);
  return { cost: visible(zoneCost.value), resolution: visible(timerResolution.value) };
}

export const zoneName = (item: ZoneItem, zones: TrackZones): string =>
  item[7] || (zones.sites.get(item[4])?.name ?? '');

/** Half of a zone's cost falls at each of its ends, and either end may be off by a timer's step. */
function paintFineMarks(pen: Pen, scene: Scene, left: number, right: number, top: number) {
  const { cost, resolution } = fineMarks(scene.pixelsPerNs);
  const bottom = top + DEPTH_HEIGHT - 1;
  const overhead = Math.min(cost * scene.pixelsPerNs, right - left) / 2;
  if (overhead > 0) {
    pen.box(pen.palette.danger, left, bottom - 3, left + overhead, bottom);
    pen.box(pen.palette.danger, right - overhead, bottom - 3, right, bottom);
  }
  const reach = (resolution * scene.pixelsPerNs) / 2;
  for (const edge of reach > 0 ? [left, right] : []) {
    if (edge + reach < 0 || edge - reach > pen.width) continue;
    pen.horizontal(pen.palette.text, top + 1, edge - reach, edge + reach);
    for (const x of [edge - reach, edge + reach - 1])
      pen.vertical(pen.palette.text, x, top, top + 4);
  }
}

function paintDepth(pen: Pen, scene: Scene, row: TrackRow, depth: number, piece: PieceOfZones) {
  const { zones, from, to, swatches } = piece;
  const items = zones.byDepth[depth] ?? [];
  const peeking = depth === row.depths;
  const top = depthTop(row, depth);
  const bottom = top + (peeking ? PEEK_HEIGHT : DEPTH_HEIGHT) - 1;
  const lit = highlight.value;
  const litHere = !lit?.inside || (lit.inside.track === row.id && lit.inside.depth === depth - 1);
  const marks = fineMarks(scene.pixelsPerNs);
  const marked = marks.cost + marks.resolution > 0;
  let drawnTo = -Infinity;

  for (let i = firstWhere(items, (item) => item[2] >= from); i < items.length; i++) {
    const item = items[i] as ZoneItem;
    const [begin, end, count, site] = [item[1], item[2], item[3], item[4]];
    if (begin > to) break;
    const left = scene.x(begin);
    const right = scene.x(end);
    const standsOut =
      lit?.site === site &&
      litHere &&
      (!lit.inside || isInside(item, lit.inside)) &&
      (lit.name === undefined || count > 1 || lit.name === zoneName(item, zones));
    if (right < drawnTo && !standsOut) continue;
    drawnTo = Math.max(right, left + 1);

    let swatch = item.length > 6 ? undefined : swatches.get(site);
    if (!swatch) {
      const color = item[6] || (zones.sites.get(site)?.color ?? 0);
      swatch = pen.palette.swatch(zoneName(item, zones), color);
      if (item.length <= 6) swatches.set(site, swatch);
    }
    const faded = lit !== null && !standsOut;
    const plain = count > 1 && !standsOut ? swatch.band : swatch.fill;
    const fill = faded ? swatch.faded : right - left < 2 ? swatch.thin : plain;
    pen.box(fill, left, top, right - left > 3 ? right - 1 : right, bottom);
    if (peeking || right - left < 4) continue;

    if (item[5] & ZONE_UNFINISHED)
      pen.hatch(pen.palette.canvas, Math.max(right - 28, left), top, right, bottom);
    if (marked && count === 1) paintFineMarks(pen, scene, left, right, top);
    const x = Math.max(left, 0) + 4;
    const room = Math.min(right, pen.width) - x - 3;
    if (room < LEAST_LABEL - 7) continue;
    const y = top + (DEPTH_HEIGHT - 1) / 2;
    if (count > 1) {
      const text = `${formatCount(count)} zones`;
      const color = faded ? pen.palette.dim : standsOut ? swatch.text : pen.palette.text;
      const fitting = [text, `×${formatCount(count)}`].find((form) => pen.measure(form) <= room);
      if (fitting) pen.translucent(0.8, () => pen.label(color, fitting, x, y));
    } else {
      const [color, time] = [faded ? pen.palette.dim : swatch.text, formatDuration(end - begin)];
      const used = pen.label(color, zoneName(item, zones), x, y, room) + 7;
      if (room - used > 36 && pen.measure(time) <= room - used)
        pen.translucent(0.62, () => pen.label(color, time, x + used, y));
    }
  }
}

const isInside = (item: ZoneItem, parent: TrackSpan) =>
  item[2] >= parent.begin && item[1] <= parent.end;

interface PieceOfZones {
  zones: TrackZones;
  from: Ns;
  to: Ns;
  /** By site, for zones with no colour or name of their own. */
  swatches: Map<number, Swatch>;
}

export function paintZones(pen: Pen, scene: Scene, row: TrackRow): void {
  const first = Math.max(Math.floor(-depthTop(row, 0) / DEPTH_HEIGHT), 0);
  const shown = row.collapsed ? row.depths : row.depths + 1;
  scene.drawRow(pen, zoneTiles, row.id, (zones, from, to) => {
    const piece = { zones, from, to, swatches: new Map<number, Swatch>() };
    for (let depth = first; depth < shown && depthTop(row, depth) < pen.height; depth++)
      paintDepth(pen, scene, row, depth, piece);
  });
}
