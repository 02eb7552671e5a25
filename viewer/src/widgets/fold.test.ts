import { expect, test } from 'vitest';
import { foldColumns } from './fold';

const columns = [{ width: 200, grow: 1 }, ...[70, 90, 70, 150, 70].map((width) => ({ width }))];

test.each([
  [590, 1, 590],
  [589, 2, 450],
  [449, 3, 360],
  [100, 5, 290],
])('in %d pixels a row takes %d lines', (room, lines, least) => {
  expect(foldColumns(columns, room)).toMatchObject({ lines, least });
});

test('a single column stays on its line', () => {
  expect(foldColumns([{ width: 50 }], 10)).toMatchObject({ lines: 1, least: 50 });
});
