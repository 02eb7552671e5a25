import { formatDuration } from '../../base/format';
import { rangeNumber } from '../../state/selection';
import { view } from '../../state/view';
import type { Pen } from '../../widgets/pen';
import { type Bar, worstOf } from './api';
import { bars, viewport } from './bars';
import { budgetLevel, budgets } from './state';

/** One huge frame must not flatten the others, so bars are cut at this many times the usual. */
const MOST_TO_USUAL = 3;

const durationOf = ([, begin, end]: Bar) => end - begin;

/** The left and the right edge of the run that holds a frame. */
export function runEdges(number: number): [number, number] {
  const [{ first, pitch }, { group }] = [viewport.value, bars.value];
  const left = (number - (number % group) - first) * pitch;
  return [left, left + group * pitch];
}

function fullScale(shown: Bar[]): number {
  const durations = shown.filter((bar) => !worstOf(bar).left_out).map(durationOf);
  durations.sort((a, b) => a - b);
  const [usual = 1, longest = 1] = [durations[durations.length >> 1], durations.at(-1)];
  // Steps of a half octave keep a live viewport from twitching.
  return 2 ** (Math.ceil(2 * Math.log2(Math.min(longest * 1.05, usual * MOST_TO_USUAL) + 1)) / 2);
}

function paintInView(pen: Pen, shown: Bar[]): void {
  const window = view.value;
  const inView = shown.filter((bar) => window.shareOf(bar[6]) > 0 && window.shareOf(bar[5]) < 1);
  const [first, last] = [inView[0], inView.at(-1)];
  if (!first || !last) return;
  const [left, right] = [runEdges(first[0])[0], runEdges(last[0])[1]];
  pen.translucent(0.15, () => pen.box(pen.palette.accent, left - 1, 0, right, pen.height));
  pen.box(pen.palette.accent, left - 1, pen.height - 2, right, pen.height);
}

export function paintFrameBar(
  pen: Pen,
  hovered: Bar | undefined,
  dragged: [number, number] | null,
) {
  const { palette } = pen;
  const shown = bars.value.list.filter(([number]) => {
    const [left, right] = runEdges(number);
    return right > 0 && left < pen.width;
  });
  const [top, bottom, scale] = [4, pen.height - 3, fullScale(shown)];
  const y = (ns: number) => bottom - Math.min(ns / scale, 1) * (bottom - top);
  paintInView(pen, shown);

  for (const bar of shown) {
    const [[left, right], duration] = [runEdges(bar[0]), durationOf(bar)];
    const selected = rangeNumber.value !== null && runEdges(rangeNumber.value)[0] === left;
    const reason = worstOf(bar).left_out;
    const usual = reason ? palette.dim : palette.named(`budget-${budgetLevel(duration)}`);
    const color = selected || bar === hovered ? palette.text : usual;
    // The length of an interrupted frame says nothing about the program, so its bar has none.
    if (reason && reason !== 'startup') {
      pen.translucent(0.4, () => pen.hatch(color, left, top, right - 1, bottom));
      pen.box(color, left, bottom - 3, right - 1, bottom);
      continue;
    }
    pen.box(color, left, Math.min(y(duration), bottom - 1), right - 1, bottom);
    if (duration > scale) pen.box(palette.canvas, left, top + 3, right - 1, top + 5);
  }

  let lastLabel = Infinity;
  for (const budget of budgets.value.filter((ns) => ns < scale)) {
    pen.translucent(0.22, () => pen.horizontal(palette.text, y(budget)));
    const [text, labelY] = [formatDuration(budget), Math.max(y(budget) - 7, 7)];
    const covered = shown.some(
      (bar) => runEdges(bar[0])[0] < 50 && y(durationOf(bar)) < labelY + 4,
    );
    if (lastLabel - labelY < 12 || (covered && budget < scale / 2)) continue;
    if (covered) pen.tag(palette.dim, palette.canvas, text, 4, labelY);
    else pen.label(palette.dim, text, 4, labelY);
    lastLabel = labelY;
  }
  if (dragged)
    pen.translucent(0.25, () =>
      pen.box(palette.text, Math.min(...dragged), 0, Math.max(...dragged), pen.height),
    );
}
