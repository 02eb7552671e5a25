/** A track's zones. This is the loop that decides how quickly the timeline redraws. */
import { computed } from '@preact/signals';
import type { Ns, ZonePlace } from '../api/common';
import { ZONE_UNFINISHED, type ZoneItem } from '../api/timeline';
import { formatCount, formatDuration } from '../base/format';
import { firstWhere } from '../base/numbers';
import { highlight } from '../state/selection';
import type { Swatch } from '../state/theme';
import { summary } from '../state/trace';
import type { Pen } from '../widgets/pen';
import { DEPTH_HEIGHT, PEEK_HEIGHT, type TrackRow } from './layout';
import { pictures, type TrackZones } from './pictures';
import type { Region } from './rows';
import type { Scene } from './scene';

const LEAST_LABEL = 26;
/** The overhead and the timer's resolution are marked once they are this many pixels wide. */
const LEAST_MARK = 16;

const zoneCost = computed(() => summary.value?.zone_cost_ns);
const timerResolution = computed(() => summary.value?.timer_resolution_ns);

/** The zone cost and the timer's resolution if they are wide enough to mark, or else 0. */
export function fineMarks(pixelsPerNs: number): { cost: number; resolution: number } {
  const visible = (ns?: number | null) => (ns && ns * pixelsPerNs >= LEAST_MARK ? ns : 0);
  return { cost: visible(zoneCost.value), resolution: visible(timerResolution.value) };
}

export const zoneName = (item: ZoneItem, zones: TrackZones): string =>
  item[7] || (zones.sites.get(item[4])?.name ?? '');

export const depthTop = (row: TrackRow, depth: number): number =>
  row.top + row.zonesTop + depth * DEPTH_HEIGHT;

function paintLabel(
  pen: Pen,
  color: string,
  texts: [string, string],
  x: number,
  y: number,
  room: number,
) {
  const used = pen.label(color, texts[0], x, y, room) + 7;
  if (room - used > 36 && pen.measure(texts[1]) <= room - used)
    pen.translucent(0.62, () => pen.label(color, texts[1], x + used, y));
}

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
      const texts: [string, string] = [zoneName(item, zones), formatDuration(end - begin)];
      paintLabel(pen, faded ? pen.palette.dim : swatch.text, texts, x, y, room);
    }
  }
}

const isInside = (item: ZoneItem, parent: ZonePlace) =>
  item[2] >= parent.begin && item[1] <= parent.end;

interface PieceOfZones {
  zones: TrackZones;
  from: Ns;
  to: Ns;
  /** By site, for zones with no colour or name of their own. */
  swatches: Map<number, Swatch>;
}

export function paintZones(pen: Pen, scene: Scene, row: TrackRow, region: Region): void {
  const first = Math.max(Math.floor((region.top - depthTop(row, 0)) / DEPTH_HEIGHT), 0);
  const shown = row.collapsed ? row.depths : row.depths + 1;
  scene.drawRow(pen, pictures.zones, row.id, (zones, from, to) => {
    const piece = { zones, from, to, swatches: new Map<number, Swatch>() };
    for (let depth = first; depth < shown && depthTop(row, depth) < region.bottom; depth++)
      paintDepth(pen, scene, row, depth, piece);
  });
}

export function outlineZone(
  pen: Pen,
  scene: Scene,
  row: TrackRow,
  zone: ZonePlace,
  weight: number,
) {
  if (zone.track !== row.id || zone.depth >= row.depths) return;
  const [left, top] = [scene.x(zone.begin), depthTop(row, zone.depth)];
  const right = Math.max(scene.x(zone.end), left + 3);
  if (right < 0 || left > pen.width) return;
  pen.outline(pen.palette.text, left - 1, top - 1, right, top + DEPTH_HEIGHT, weight);
}
