/** Plots and typed values: a row for each series, scaled to what is in view. */
import { hashText } from '../../base/color';
import { formatCount, formatOnScale, formatTime, formatValue } from '../../base/format';
import { firstWhere } from '../../base/numbers';
import type { Hit, Kind, RowPlace, RowSource } from '../../plugin/kind';
import { contents, traceEnd } from '../../state/trace';
import { tilesOf } from '../../tiles/cache';
import { momentRange, type Scene } from '../../tiles/scene';
import { Facts } from '../../widgets/Facts';
import type { Pen } from '../../widgets/pen';
import type { PointItem, Series } from './api';
import './style.css';

const HEIGHT = 46;
const COLORS = 4;

const seriesTiles = tilesOf('timeline/series');

type Corner = [x: number, y: number];

/** Those in the stretch, and one more on each side. */
function around(points: PointItem[], from: number, to: number): PointItem[] {
  const first = firstWhere(points, ([time]) => time >= from);
  return points.slice(Math.max(first - 1, 0), firstWhere(points, ([time]) => time > to) + 1);
}

function valueRange(scene: Scene, series: Series): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (const { from, to, data } of seriesTiles.pieces(series.id, scene.window, scene.width))
    for (const [, , min, max] of around(data, from, to))
      [low, high] = [Math.min(low, min ?? low), Math.max(high, max ?? high)];
  return [low, high];
}

/** Cuts a line's ends to just outside the canvas, where a canvas still draws them right. */
function trim(corners: Corner[], width: number): void {
  const cut = (outer: Corner | undefined, inner: Corner | undefined, x: number) => {
    if (!outer || !inner || Math.sign(outer[0] - x) === Math.sign(inner[0] - x)) return;
    outer[1] += ((inner[1] - outer[1]) * (x - outer[0])) / (inner[0] - outer[0]);
  };
  cut(corners[0], corners[1], -4);
  cut(corners.at(-1), corners.at(-2), width + 4);
  for (const corner of corners) corner[0] = Math.max(Math.min(corner[0], width + 4), -4);
}

function paintTexts(
  pen: Pen,
  scene: Scene,
  row: RowPlace,
  points: PointItem[],
  color: string,
): void {
  points.forEach(([time, , min, , , text], index) => {
    if (min !== null || text === undefined) return;
    const x = scene.x(time);
    const limit = Math.min(scene.x(points[index + 1]?.[0] ?? traceEnd.value), pen.width);
    pen.vertical(color, x, row.top + 4, row.top + row.height - 5);
    const left = Math.max(x, 0) + 4;
    if (limit - left > 20)
      pen.label(pen.palette.text, text, left, row.top + row.height / 2, limit - left - 3);
  });
}

function paintSeries(pen: Pen, scene: Scene, row: RowPlace, series: Series): void {
  const { named, ink, dim, canvas } = pen.palette;
  const color = series.color ? ink(series.color) : named(`plot-${hashText(row.label) % COLORS}`);
  const [low, high] = valueRange(scene, series);
  const [top, bottom] = [row.top + 5, row.top + row.height - 5];
  const y = (value: number) =>
    high > low
      ? bottom - ((value / 2 - low / 2) / (high / 2 - low / 2)) * (bottom - top)
      : (top + bottom) / 2;

  scene.drawRow(pen, seriesTiles, series.id, (all, from, to) => {
    const points = around(all, from, to);
    paintTexts(pen, scene, row, points, color);
    const corners: Corner[] = [];
    for (const [time, , min, max, last] of points) {
      if (min === null || max === null) continue;
      const [x, before] = [scene.x(time), corners.at(-1)];
      if (before && series.step) corners.push([x, before[1]]);
      corners.push([x, y(last ?? max)]);
      if (max > min) pen.translucent(0.55, () => pen.box(color, x - 1, y(max), x + 1.5, y(min)));
      if (points.length * 12 < pen.width)
        pen.box(color, x - 1.5, y(last ?? max) - 1.5, x + 1.5, y(last ?? max) + 1.5);
    }
    const final = corners.at(-1);
    if (!final) return;
    if (series.step && points.at(-1) === all.at(-1))
      corners.push([Math.max(scene.x(traceEnd.value), final[0]), final[1]]);
    trim(corners, pen.width);
    pen.stroke(color, 1.25, (path) => corners.forEach(([x, y]) => path.lineTo(x, y)));
    const feet = [corners.at(-1), corners[0]].map((corner): Corner => [
      corner?.[0] ?? 0,
      bottom + 4,
    ]);
    if (series.fill) pen.translucent(0.16, () => pen.polygon(color, [...corners, ...feet]));
  });

  if (row.collapsed || low > high) return;
  const label = (value: number) => formatOnScale(value, high - low, series.format);
  pen.translucent(0.85, () => {
    pen.tag(dim, canvas, label(high), 6, top + 4);
    if (high > low) pen.tag(dim, canvas, label(low), 6, bottom - 5);
  });
}

function PointCard({ series, label, item }: { series: Series; label: string; item: PointItem }) {
  const [time, count, min, max, last, text] = item;
  const show = (value: number | null) => value !== null && formatValue(value, series.format);
  return (
    <>
      <h3>{label}</h3>
      <Facts
        of={[
          [count > 1 ? 'Last value' : 'Value', text ?? show(last)],
          ['Lowest', min !== max && show(min)],
          ['Highest', min !== max && show(max)],
          ['Points', count > 1 && formatCount(count)],
          ['At', formatTime(time)],
        ]}
      />
    </>
  );
}

/** The point nearby, or else the one whose value holds there. */
function hitSeries(scene: Scene, { label }: RowPlace, series: Series, x: number): Hit | undefined {
  const points = scene.dataAt(seriesTiles, series.id, scene.time(x)) ?? [];
  const item =
    scene.momentAt(seriesTiles, series.id, x) ??
    points[firstWhere(points, ([at]) => scene.x(at) > x) - 1];
  if (!item) return undefined;
  const card = <PointCard series={series} label={label} item={item} />;
  return { ...momentRange(item[0]), holds: true, card };
}

export const seriesOfKind = (kind: Series['kind']): Series[] =>
  contents.value.series?.filter((series) => series.kind === kind) ?? [];

export const seriesRow = (series: Series, label: string): RowSource => ({
  ...series,
  label,
  height: HEIGHT,
  paint: (pen, scene, row) => paintSeries(pen, scene, row, series),
  hit: (scene, row, x) => hitSeries(scene, row, series, x),
});

export const plots: Kind = {
  rows: () => seriesOfKind('plot').map((series) => seriesRow(series, series.name)),
};
