import { expect, test } from 'vitest';
import { TimeWindow } from '../base/time-window';
import { cover, levelOfDetail, type Tile, withTile } from './tile';

function tile(
  data: string,
  from: number,
  to: number,
  resolution: number,
  revision = 0,
): Tile<string> {
  return { data, from, to, resolution, revision };
}

test('what is asked for is sized by pixels at any zoom', () => {
  for (const width of [300, 2000, 20_000])
    for (let span = 8; span < 1e15; span *= 3.7) {
      const { from, to, resolution } = levelOfDetail(new TimeWindow(0, 0, span), width, 0.5);
      expect((to - from) / resolution).toBeLessThanOrEqual(16_384);
      expect(resolution).toBeLessThanOrEqual(Math.max((3 * span) / Math.min(width, 8000), 1));
    }
});

test('the best tile is drawn where it reaches, and the overview beside it', () => {
  const tiles = [tile('overview', 0, 1000, 64), tile('fine', 400, 500, 2)];
  expect(cover(tiles, { from: 350, to: 550, resolution: 4 })).toEqual([
    { from: 400, to: 500, data: 'fine' },
    { from: 350, to: 400, data: 'overview' },
    { from: 500, to: 550, data: 'overview' },
  ]);
});

test('newer data wins over a closer resolution', () => {
  const tiles = [tile('old', 0, 100, 4, 1), tile('new', 0, 100, 8, 2)];
  expect(cover(tiles, { from: 0, to: 100, resolution: 4 })).toEqual([
    { from: 0, to: 100, data: 'new' },
  ]);
});

test('after scrolling back up a deep stack, the tile with those depths is drawn', () => {
  const deep = { ...tile('deep', 0, 100, 4), first_depth: 200, depths: 248 };
  const top = { ...tile('top', 0, 100, 4), first_depth: 0, depths: 48 };
  const wanted = { from: 0, to: 100, resolution: 4, first_depth: 0, depths: 44 };
  expect(cover(withTile([top], deep), wanted)).toEqual([{ from: 0, to: 100, data: 'top' }]);
});

test('a row keeps its latest tiles and its widest, however many come', () => {
  let tiles = [tile('overview', 0, 1000, 64)];
  for (let i = 0; i < 50; i++) tiles = withTile(tiles, tile(`${i}`, i, i + 10, 1));
  expect(tiles.map(({ data }) => data)).toEqual(['49', '48', '47', 'overview']);
});
