import { expect, test } from 'vitest';
import { runsFor, wholeViewport, zoomedViewport } from './viewport';

const SET = { first: 500, last: 10_000_499 };

test('at every zoom the runs cover the viewport, with about a bar for every few pixels', () => {
  let viewport = wholeViewport(SET, 1000);
  for (let step = 0; step < 40; step++) {
    const { first, group, bars } = runsFor(viewport, 1000);
    expect(first).toBeLessThanOrEqual(viewport.first);
    expect(first + group * bars).toBeGreaterThanOrEqual(viewport.first + 1000 / viewport.pitch);
    expect(bars).toBeLessThan(1000);
    viewport = zoomedViewport(viewport, 0.6, 250, SET, 1000);
  }
  expect(viewport.first + 250 / viewport.pitch).toBeCloseTo(2_500_500, 3);
});
