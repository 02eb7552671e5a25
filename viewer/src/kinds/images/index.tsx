/** Frame images: with a frame's tooltip and details, and as a film on the timeline. */
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Id } from '../../api/common';
import { formatCount } from '../../base/format';
import { firstWhere } from '../../base/numbers';
import type { Hit, Kind, RowPlace, RowSource } from '../../plugin/kind';
import { contents } from '../../state/trace';
import type { Scene } from '../../tiles/scene';
import type { Pen } from '../../widgets/pen';
import type { Frame } from '../frames/api';
import { frameSetId, frameSets } from '../frames/state';
import { frameTiles } from '../frames/timeline';
import { type Picture, pictureFrom } from './pictures';
import './style.css';

const FILM_HEIGHT = 58;
const CELL_WIDTH = 98;
/** A film's row has its set's id plus this, which no definition or core has. */
const FILM_IDS = 2 ** 31;

const hasImages = (set: Id): boolean =>
  contents.value.sets_with_images?.some(({ id }) => id === set) ?? false;

function Still({ frame, bitmap }: Picture) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current?.getContext('2d')?.drawImage(bitmap, 0, 0), [bitmap]);
  return (
    <canvas
      ref={canvas}
      class="frame-image"
      role="img"
      aria-label={`Image of frame ${formatCount(frame)}`}
      width={bitmap.width}
      height={bitmap.height}
    />
  );
}

function FrameImage({ set, frame }: { set: Id; frame: Frame }) {
  const picture = hasImages(set) ? pictureFrom(set, frame.number, frame.begin) : undefined;
  return picture?.frame === frame.number ? <Still {...picture} /> : null;
}

/** Cells are laid out from time 0, so that they move with a pan. Each shows its first frame. */
function cellAt(scene: Scene, set: Id, x: number) {
  const span = CELL_WIDTH / scene.pixelsPerNs;
  const begin = Math.floor(scene.time(x) / span) * span;
  const end = begin + span;
  const frames = scene.dataAt(frameTiles, set, scene.time(x)) ?? [];
  const [first, afterLast] = [begin, end].map((time) =>
    firstWhere(frames, (item) => item[1] > time),
  );
  const item = frames[first ?? 0];
  if (!item || item[0] >= end) return undefined;
  const [from, to, count, number] = item;
  const skipped = Math.floor((count * Math.max(begin - from, 0)) / Math.max(to - from, 1));
  const picture = pictureFrom(
    set,
    number + skipped,
    count > 1 ? Math.max(from, Math.floor(begin)) : from,
  );
  const last = frames[afterLast ?? 0];
  return picture && picture.frame < (last ? last[3] + last[2] : Infinity)
    ? { begin, end, picture }
    : undefined;
}

function paintFilm(pen: Pen, scene: Scene, row: RowPlace): void {
  const set = row.id - FILM_IDS;
  scene.want(frameTiles, set);
  if (row.collapsed) return;
  for (let x = 0; x < scene.width + CELL_WIDTH; x += CELL_WIDTH) {
    const cell = cellAt(scene, set, Math.min(x, scene.width - 1));
    if (!cell) continue;
    const { bitmap } = cell.picture;
    const scale = Math.min((CELL_WIDTH - 2) / bitmap.width, (row.height - 4) / bitmap.height);
    const [left, top] = [Math.round(scene.x(cell.begin)), row.top + 2];
    pen.context.drawImage(bitmap, left, top, scale * bitmap.width, scale * bitmap.height);
  }
}

function hitFilm(scene: Scene, row: RowPlace, x: number): Hit | undefined {
  const cell = cellAt(scene, row.id - FILM_IDS, x);
  if (!cell) return undefined;
  const card = (
    <>
      <h3>Frame {formatCount(cell.picture.frame)}</h3>
      <Still {...cell.picture} />
    </>
  );
  return { begin: cell.begin, end: cell.end, card };
}

const filmRow = ({ id, process }: { id: Id; process: Id }): RowSource => ({
  id: id + FILM_IDS,
  shows: id,
  label: 'Frame images',
  process,
  height: FILM_HEIGHT,
  paint: paintFilm,
  hit: hitFilm,
});

export const images: Kind = {
  slots: {
    framePicture: ({ frame, set = frameSetId.value }) => <FrameImage set={set} frame={frame} />,
  },
  rows: () => frameSets.value.filter(({ id }) => hasImages(id)).map(filmRow),
};
