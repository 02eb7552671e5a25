/** What spans all rows: the ruler, frames, bookmarks and the selected range. */
import type { Id } from '../api/common';
import { frameOf } from '../api/frames';
import { formatCount, formatDuration } from '../base/format';
import { bookmarks } from '../state/bookmarks';
import { pointedRange, pointedTime, range } from '../state/selection';
import { budgetLevel } from '../state/settings';
import type { Pen } from '../widgets/pen';
import { FRAMES_HEIGHT, RULER_HEIGHT } from './layout';
import { pictures } from './pictures';
import type { Scene } from './scene';
import { rulerTicks } from './ticks';

/** Frames at least this wide get a line through all rows. */
const LEAST_RULED_FRAME = 40;

/** The selected range's length: in its middle if it fits, and otherwise beside it. */
function rangeTag(pen: Pen, scene: Scene): { label: string; left: number; right: number } | null {
  if (!range.value) return null;
  const { begin, end } = range.value;
  const [from, to] = [Math.max(scene.x(begin), 0), Math.min(scene.x(end), pen.width)];
  const label = formatDuration(end - begin);
  const width = pen.measure(label);
  const beside = to + width + 12 < pen.width ? to + 5 : from - width - 4;
  const left = to - from > width + 12 ? (from + to - width) / 2 : beside;
  return to >= from ? { label, left, right: left + width } : null;
}

export function paintRuler(pen: Pen, scene: Scene, height: number): void {
  const { surface, line, dim } = pen.palette;
  pen.box(surface, 0, 0, pen.width, height);
  pen.horizontal(line, height - 1);
  const tag = rangeTag(pen, scene);
  for (const { time, label } of rulerTicks(scene.window, scene.width)) {
    const [x, end] = [scene.x(time), scene.x(time) + 5 + pen.measure(label)];
    pen.vertical(line, x, 6, RULER_HEIGHT);
    const hidden = x < -5 || end > pen.width || (tag && end > tag.left - 6 && x < tag.right);
    if (!hidden) pen.label(dim, label, x + 5, RULER_HEIGHT / 2);
  }
}

export function paintFrameLines(pen: Pen, scene: Scene, set: Id): void {
  scene.drawRow(pen, pictures.frames, set, (frames) => {
    for (const [begin, end, count] of frames) {
      if (count > 1 || scene.x(end) - scene.x(begin) < LEAST_RULED_FRAME) continue;
      for (const time of [begin, end]) pen.vertical(pen.palette.grid, scene.x(time), 0, pen.height);
    }
  });
}

export function paintFrames(pen: Pen, scene: Scene, set: Id, rowTop: number): void {
  const { raised, line, text, dim, budgets } = pen.palette;
  const [top, bottom] = [rowTop + 1, rowTop + FRAMES_HEIGHT - 2];
  scene.drawRow(pen, pictures.frames, set, (frames, from, to) => {
    for (const [begin, end, count, number, flags] of frames) {
      if (end < from || begin > to) continue;
      const [left, right] = [scene.x(begin), Math.max(scene.x(end) - 1, scene.x(begin))];
      const { startup, left_out: leftOut } = frameOf(number, begin, end, flags);
      const color = count > 1 || leftOut ? dim : (budgets[budgetLevel(end - begin)] ?? dim);
      pen.box(right - left < 2 ? line : raised, left, top, right, bottom);
      pen.box(color, left, bottom - 2, right, bottom);

      const room = Math.min(right, pen.width) - Math.max(left, 0) - 8;
      if (room < 14) continue;
      const [numeral, duration] = [formatCount(number), formatDuration(end - begin)];
      const name = startup ? 'Start-up' : `Frame ${numeral}`;
      const forms =
        count > 1
          ? [`${formatCount(count)} frames`]
          : [`${name} · ${duration}`, `${numeral} · ${duration}`, numeral];
      const label = forms.find((form) => pen.measure(form) <= room);
      if (!label) continue;
      const x = Math.max(left, 0) + 4 + (room - pen.measure(label)) / 2;
      pen.label(label === numeral ? dim : text, label, x, top + 7);
    }
  });
}

export function paintBookmarks(pen: Pen, scene: Scene): void {
  const { bookmark: color, surface } = pen.palette;
  for (const { name, begin, end } of bookmarks.value) {
    const [left, right] = [scene.x(begin), scene.x(end)];
    if (right < 0 || left > pen.width) continue;
    pen.box(color, left, 0, right, 3);
    pen.translucent(0.5, () => pen.vertical(color, left, 0, pen.height));
    pen.tag(color, surface, name.slice(0, 40), Math.max(left + 1, 0) + 4, RULER_HEIGHT / 2);
  }
}

export function paintSelection(pen: Pen, scene: Scene): void {
  const { accent, canvas, text } = pen.palette;
  if (pointedTime.value !== null) pen.vertical(text, scene.x(pointedTime.value), 0, pen.height);
  const pointed = pointedRange.value;
  for (const time of pointed ? [pointed.begin, pointed.end] : [])
    pen.vertical(text, scene.x(time), 0, pen.height);
  if (!range.value) return;
  const [left, right] = [scene.x(range.value.begin), scene.x(range.value.end)];
  if (right < 0 || left > pen.width) return;
  pen.translucent(0.3, () => {
    if (left > 0) pen.box(canvas, 0, RULER_HEIGHT, left, pen.height);
    if (right < pen.width) pen.box(canvas, right, RULER_HEIGHT, pen.width, pen.height);
  });
  pen.translucent(0.16, () => pen.box(accent, left, 0, right, RULER_HEIGHT));
  for (const x of [left, right]) pen.vertical(accent, x, 0, pen.height);
  const tag = rangeTag(pen, scene);
  if (tag) pen.tag(canvas, accent, tag.label, tag.left, RULER_HEIGHT / 2 - 1);
}
