/** Frames on the timeline: the chosen set under the ruler, and a row for each of the others. */
import { formatCount, formatDuration, plural } from '../../base/format';
import type { Hit, RowPlace, RowSource } from '../../plugin/kind';
import { selectRange } from '../../state/actions';
import { tilesOf } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import type { Pen } from '../../widgets/pen';
import { frameOf, type FrameSet } from './api';
import { FrameCard } from './FrameCard';
import { budgetLevel, chooseFrameSet, frameSetId, frameSetLabel } from './state';

const FRAMES_HEIGHT = 20;
/** Frames at least this wide get a line through all rows. */
const LEAST_RULED_FRAME = 40;

export const frameTiles = tilesOf('timeline/frames');

export function paintFrameLines(pen: Pen, scene: Scene): void {
  if (!frameSetId.value) return;
  scene.drawRow(pen, frameTiles, frameSetId.value, (frames) => {
    for (const [begin, end, count] of frames) {
      if (count > 1 || scene.x(end) - scene.x(begin) < LEAST_RULED_FRAME) continue;
      for (const time of [begin, end]) pen.vertical(pen.palette.grid, scene.x(time), 0, pen.height);
    }
  });
}

function paintFrames(pen: Pen, scene: Scene, row: RowPlace): void {
  const rowTop = row.top + Math.ceil((row.height - FRAMES_HEIGHT) / 2);
  const { raised, line, text, dim, named } = pen.palette;
  const [top, bottom] = [rowTop + 1, rowTop + FRAMES_HEIGHT - 2];
  scene.drawRow(pen, frameTiles, row.id, (frames, from, to) => {
    for (const [begin, end, count, number, flags] of frames) {
      if (end < from || begin > to) continue;
      const [left, right] = [scene.x(begin), Math.max(scene.x(end) - 1, scene.x(begin))];
      const { startup, left_out: leftOut } = frameOf(number, begin, end, flags);
      const color = count > 1 || leftOut ? dim : named(`budget-${budgetLevel(end - begin)}`);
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

function hitFrame(scene: Scene, { id }: RowPlace, x: number): Hit | undefined {
  const item = scene.spanAt(frameTiles, id, x);
  if (!item) return undefined;
  const [begin, end, count, number, flags] = item;
  const [frame, merged] = [frameOf(number, begin, end, flags), count > 1];
  const title = `${plural(count, 'frame')} in ${formatDuration(end - begin)}`;
  const card = merged ? <h3>{title}</h3> : <FrameCard set={id} frame={frame} among={1} />;
  const select = () => {
    chooseFrameSet(id);
    selectRange(frame, merged || frame.startup ? null : number);
  };
  return { begin, end, merged, card, select };
}

export function frameRow(set: FrameSet): RowSource {
  return { ...set, label: frameSetLabel(set), paint: paintFrames, hit: hitFrame };
}
