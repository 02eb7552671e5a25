import { expect, test } from 'vitest';
import type { ZoneItem } from './api';
import { intoDepths } from './bands';

const band = (begin: number, end: number, count = 5, site = 1): ZoneItem => [
  0,
  begin,
  end,
  count,
  site,
  0,
];

test('touching bands of one site join, and keep their count', () => {
  expect(intoDepths([band(0, 99), band(100, 199), band(205, 300)], 10)).toEqual([
    [band(0, 300, 15)],
  ]);
});

test.each([
  ['a single zone', band(100, 199, 1)],
  ['another site', band(100, 199, 5, 2)],
  ['a visible gap', band(120, 199)],
])('%s stays apart', (_, next) => {
  expect(intoDepths([band(0, 99), next], 10)).toEqual([[band(0, 99), next]]);
});
