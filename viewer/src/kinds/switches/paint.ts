/** The strip that says when a thread ran, and the rows of the cores. */
import type { Id, Ns } from '../../api/common';
import { firstWhere } from '../../base/numbers';
import type { RowPlace, TrackRow } from '../../plugin/kind';
import { selectedSpan } from '../../state/selection';
import { fullTrackName } from '../../state/trace';
import { tilesOf } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import type { Pen } from '../../widgets/pen';
import { PREEMPTED, RUNNING, type ScheduleItem } from './api';

/** A mark for each migration would hide the strip if they came closer than this. */
const MIGRATION_SPACING = 10;

export const RUNNING_HEIGHT = 9;

export const runningTiles = tilesOf('timeline/running');
export const coreTiles = tilesOf('timeline/cores');

function within(items: ScheduleItem[], from: Ns, to: Ns): ScheduleItem[] {
  return items.slice(
    firstWhere(items, (item) => item[1] >= from),
    firstWhere(items, (item) => item[0] > to),
  );
}

/** Thick while it runs or wants to, and thin while it is blocked. Merged intervals fill by share. */
function paintInterval(pen: Pen, scene: Scene, item: ScheduleItem, top: number, bottom: number) {
  const [begin, end, count, state, running, preempted] = item;
  const [left, right] = [scene.x(begin), scene.x(end)];
  const color = (of: number) => pen.palette.named(`state-${of}`);
  const middle = Math.floor((top + bottom) / 2);
  if (count > 1) {
    const heightOf = (ns: Ns) => ((bottom - top) * ns) / Math.max(end - begin, 1);
    const ran = bottom - heightOf(running);
    const wanted = Math.min(ran - heightOf(preempted), bottom - 1);
    if (preempted > 0) pen.box(color(PREEMPTED), left, wanted, right, bottom);
    if (running > 0) pen.box(color(RUNNING), left, Math.min(ran, bottom - 1), right, bottom);
  } else if (state === RUNNING) pen.box(color(state), left, top, right, bottom);
  else if (state === PREEMPTED) {
    pen.box(color(state), left, top, right, bottom);
    if (right - left > 6) pen.hatch(pen.palette.canvas, left, top, right, bottom);
  } else pen.horizontal(color(state), middle, left, right);
}

export function paintRunning(pen: Pen, scene: Scene, row: TrackRow, stripTop: number): void {
  const top = stripTop + 1;
  const bottom = top + RUNNING_HEIGHT - 3;
  scene.drawRow(pen, runningTiles, row.id, (items, from, to) => {
    const shown = within(items, from, to);
    for (const item of shown) paintInterval(pen, scene, item, top, bottom);
    const migrated = shown.filter((item) => item[6] > 0);
    if (migrated.length * MIGRATION_SPACING > scene.x(to) - scene.x(from)) return;
    for (const [begin] of migrated) {
      const x = scene.x(begin);
      if (x > -4)
        pen.polygon(pen.palette.named('migration'), [
          [x, top - 2],
          [x + 4, (top + bottom) / 2],
          [x, bottom + 2],
          [x - 4, (top + bottom) / 2],
        ]);
    }
  });
}

/** While a zone is selected its own intervals are outlined, which shows where it moved. */
export function paintCore(pen: Pen, scene: Scene, row: RowPlace): void {
  const [top, bottom] = [row.top + 3, row.top + row.height - 4];
  const selected = selectedSpan.value;
  const names = new Map<Id, string>();
  scene.drawRow(pen, coreTiles, row.id, (items, from, to) => {
    const shown = within(items, from, to);
    for (const [begin, end, count, , running, , , , thread, instead] of shown) {
      const [left, right] = [scene.x(begin), scene.x(end)];
      if (thread && !names.has(thread)) names.set(thread, fullTrackName(thread));
      const name = names.get(thread) ?? instead ?? '';
      const { fill, text } = thread
        ? pen.palette.swatch(name, 0)
        : { fill: pen.palette.line, text: pen.palette.dim };
      const share = count > 1 && thread ? running / Math.max(end - begin, 1) : 1;
      const height = Math.max((bottom - top) * share, 2);
      pen.box(fill, left, bottom - height, right - left > 3 ? right - 1 : right, bottom);
      const x = Math.max(left, 0) + 4;
      const room = Math.min(right, pen.width) - x - 3;
      if (count === 1 && room > 18) pen.label(text, name, x, (top + bottom) / 2, room);
    }
    for (const item of selected ? within(shown, selected.begin, selected.end) : []) {
      if (!selected || item[8] !== selected.track) continue;
      const left = scene.x(Math.max(item[0], selected.begin));
      const right = scene.x(Math.min(item[1], selected.end));
      pen.outline(pen.palette.text, left, top - 1, Math.max(right, left + 1), bottom + 1);
    }
  });
}
