import { expect, test } from 'vitest';
import { budgetLevel, readRates } from './state';

test('frames at exactly 144, 60 and 30 a second are within those budgets', () => {
  const rates = [144, 140, 60, 58, 30, 28];
  expect(rates.map((rate) => budgetLevel(1e9 / rate))).toEqual([0, 1, 1, 2, 2, 3]);
});

test('stored rates of the wrong shape give the defaults', () => {
  for (const stored of [7, [], [1, 0, 'x']]) expect(readRates(stored)).toEqual([143, 59, 29]);
  expect(readRates([30, 90, 60])).toEqual([90, 60, 30]);
});
