import { expect, test } from 'vitest';
import { budgetLevel, readSettings } from './settings';

test('frames at exactly 144, 60 and 30 a second are within those budgets', () => {
  const rates = [144, 140, 60, 58, 30, 28];
  expect(rates.map((rate) => budgetLevel(1e9 / rate))).toEqual([0, 1, 1, 2, 2, 3]);
});

test('stored settings of the wrong shape give the defaults', () => {
  for (const stored of [7, [], { theme: 'pink', rates: [1, 0, 'x'], dockHeight: -1 }])
    expect(readSettings(stored)).toEqual(readSettings(null));
  expect(readSettings({ rates: [30, 90, 60] }).rates).toEqual([90, 60, 30]);
});
