/** What spans all rows: the ruler, bookmarks and the selected range. */
import { formatDuration } from '../base/format';
import { bookmarks } from '../state/bookmarks';
import { pointedRange, pointedTime, selectedRange } from '../state/selection';
import type { Scene } from '../tiles/scene';
import type { Pen } from '../widgets/pen';
import { RULER_HEIGHT } from './layout';
import { rulerTicks } from './ticks';

/** The selected range's length: in its middle if it fits, and otherwise beside it. */
function rangeTag(pen: Pen, scene: Scene): { label: string; left: number; right: number } | null {
  if (!selectedRange.value) return null;
  const { begin, end } = selectedRange.value;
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
  if (!selectedRange.value) return;
  const [left, right] = [scene.x(selectedRange.value.begin), scene.x(selectedRange.value.end)];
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
