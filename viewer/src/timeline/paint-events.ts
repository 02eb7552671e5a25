/** What lies on a track besides zones: marks, lock rows, states of the recording, and flows. */
import type { Id, Ns } from '../api/common';
import { LOCK_HOLDING, LOCK_WAITING, type FlowItem, type MarkItem } from '../api/timeline';
import { formatCount, formatDuration } from '../base/format';
import { firstWhere } from '../base/numbers';
import { zone } from '../state/selection';
import type { Pen } from '../widgets/pen';
import { DEPTH_HEIGHT, LOCK_HEIGHT, MARKS_HEIGHT, type Row, type TrackRow } from './layout';
import { depthTop } from './paint-zones';
import { pictures } from './pictures';
import type { Scene } from './scene';

export const LOCK_STATES = ['Holding', 'Holding, blocks others', 'Waiting'];
/** More arrows than this hide the zones, so then only those of the selected zone are drawn. */
const MOST_FLOWS = 60;
const WARNING = 3;

function markColor(pen: Pen, [, , severity, color]: MarkItem): string {
  if (color) return pen.palette.ink(color);
  const { danger, warning, accent, dim } = pen.palette;
  return severity > WARNING ? danger : severity === WARNING ? warning : severity < 0 ? accent : dim;
}

/**
 * A triangle for a message and a diamond for an instant, with a bar above for several. In a crowd
 * only warnings and worse keep their shape.
 */
export function paintMarks(pen: Pen, scene: Scene, row: TrackRow): void {
  const [top, bottom] = [row.top + 3, row.top + MARKS_HEIGHT - 1];
  scene.drawRow(pen, pictures.marks, row.id, (marks, from, to) => {
    const shown = marks.slice(
      firstWhere(marks, ([time]) => time >= from),
      firstWhere(marks, ([time]) => time > to),
    );
    const crowded = shown.length * 14 > scene.x(to) - scene.x(from);
    for (const mark of shown) {
      const [time, count, severity] = mark;
      const [x, color] = [Math.round(scene.x(time)) + 0.5, markColor(pen, mark)];
      if (crowded && severity < WARNING) {
        pen.vertical(color, x - 0.5, top + 3, bottom - 1);
        continue;
      }
      const shoulder = severity < 0 ? (top + bottom) / 2 : top;
      pen.polygon(color, [
        [x - 4, shoulder],
        [x, top],
        [x + 4, shoulder],
        [x, bottom],
      ]);
      if (count > 1) pen.horizontal(color, top - 2, x - 4, x + 4);
    }
  });
}

/** Shape as well as colour tells the states apart: thin, thick, and striped. */
export function paintLocks(pen: Pen, scene: Scene, row: TrackRow): void {
  if (row.locks.length === 0) return;
  scene.drawRow(pen, pictures.locks, row.id, (byKind, from, to) => {
    row.locks.forEach((lock, index) => {
      const top = row.top + row.locksTop + index * LOCK_HEIGHT + 1;
      const bottom = top + LOCK_HEIGHT - 2;
      for (const [begin, end, count, , state] of byKind.get(lock.id) ?? []) {
        if (end < from || begin > to) continue;
        const [left, right] = [scene.x(begin), scene.x(end)];
        const inset = state === LOCK_HOLDING ? 4 : 0;
        pen.box(pen.palette.locks[state] ?? '', left, top + inset, right, bottom - inset);
        const [x, limit] = [Math.max(left, 0) + 4, Math.min(right, pen.width)];
        const text = `${LOCK_STATES[state] ?? ''}  ${formatDuration(end - begin)}`;
        const labelled = !inset && count === 1 && limit - x > 60;
        const used = labelled
          ? pen.label('#10141a', text, x, (top + bottom) / 2, limit - x - 3)
          : -8;
        if (state === LOCK_WAITING && right - left > 8)
          pen.hatch(pen.palette.canvas, x + used + 4, top, right, bottom);
      }
    });
  });
}

/** Of the row's own track, or of its process. */
export function paintStates(pen: Pen, scene: Scene, row: Row, id: Id, named: boolean): void {
  const { canvas, dim, danger, warning } = pen.palette;
  const [top, bottom] = [row.top, row.top + row.height - 1];
  scene.drawRow(pen, pictures.states, id, (states, from, to) => {
    for (const [begin, end, kind, amount] of states) {
      if (end < from || begin > to) continue;
      const [left, right] = [scene.x(begin), scene.x(end)];
      const name = (color: string, text: string, x: number, limit = Infinity) => {
        if (named && Math.min(limit, pen.width + 200) - x > pen.measure(text) + 6)
          pen.tag(color, canvas, text, x, top + 11);
      };
      if (kind !== 'attach' && kind !== 'exit' && kind !== 'crash') {
        const color = { suspended: dim, gap: danger, stall: warning, missing: danger }[kind];
        const text = {
          suspended: 'Suspended',
          gap: `${formatCount(amount)} lost`,
          stall: 'Stalled',
          missing: 'Not in the file',
        };
        // Stalls come by the thousand and lose nothing, so they must not hide the zones.
        if (kind === 'stall') pen.box(color, left, top, right, top + 2);
        else if (right - left < 4) pen.box(color, left, top, right, bottom);
        if (right - left < 4) continue;
        pen.translucent(0.12, () => pen.box(color, left, top, right, bottom));
        if (kind !== 'stall')
          pen.translucent(0.3, () => pen.hatch(color, left, top, right, bottom));
        name(color, text[kind], Math.max(left, 0) + 8, right);
      } else {
        const color = kind === 'crash' ? danger : dim;
        pen.box(color, left, top + 1, left + (kind === 'crash' ? 2 : 1), bottom);
        const text = { attach: 'Attached', exit: 'Ended', crash: `Crashed, signal ${amount}` }[
          kind
        ];
        const width = pen.measure(text);
        if (left + width + 12 < pen.width) name(color, text, left + 7);
        else if (kind === 'crash') name(color, text, left - width - 6);
      }
    }
  });
}

/** The middle of the deepest zone that is drawn at `time`. */
function flowAnchor(scene: Scene, row: TrackRow, time: Ns): number {
  const zones = scene.dataAt(pictures.zones, row.id, time);
  const holds = (depth: number) => {
    const items = zones?.byDepth[depth] ?? [];
    return (items[firstWhere(items, (item) => item[2] >= time)]?.[1] ?? Infinity) <= time;
  };
  let depth = 0;
  while (depth + 1 < row.depths && holds(depth + 1)) depth++;
  return depthTop(row, depth) + DEPTH_HEIGHT / 2;
}

/** `offScreen` gives the height at which arrows to and from a track out of sight should end. */
export function paintFlows(
  pen: Pen,
  scene: Scene,
  sources: Id[],
  rows: TrackRow[],
  offScreen: (track: Id) => number,
) {
  const selected = zone.value;
  const touches = (track: Id, time: Ns) =>
    selected?.track === track && selected.begin <= time && time <= selected.end;
  const legs = sources.flatMap((source) => {
    const flows = scene.dataAt(pictures.flows, source, scene.time(scene.width / 2)) ?? [];
    const crosses = ([begin, end]: FlowItem) => scene.x(end) >= 0 && scene.x(begin) <= scene.width;
    return flows.filter(crosses).map(([begin, end, target]) => {
      return { source, target, begin, end, lit: touches(source, begin) || touches(target, end) };
    });
  });
  const point = (track: Id, time: Ns) => {
    const row = rows.find(({ id }) => id === track);
    const x = Math.max(Math.min(scene.x(time), 3 * pen.width), -2 * pen.width);
    return [x, row ? flowAnchor(scene, row, time) : offScreen(track)] as const;
  };
  // A line with neither end in view says nothing.
  const inView = (time: Ns) => scene.x(time) >= 0 && scene.x(time) <= scene.width;
  const telling = legs.filter(({ begin, end, lit }) => lit || inView(begin) || inView(end));
  const drawn = telling.length > MOST_FLOWS ? telling.filter(({ lit }) => lit) : telling;
  for (const { source, target, begin, end, lit } of drawn.slice(0, 4 * MOST_FLOWS)) {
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
