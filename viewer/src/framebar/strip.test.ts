import { expect, test } from 'vitest';
import { runsFor, wholeStrip, zoomedStrip } from './strip';

const SET = { first: 500, last: 10_000_499 };

test('at every zoom the runs cover the strip, with about a bar for every few pixels', () => {
  let strip = wholeStrip(SET, 1000);
  for (let step = 0; step < 40; step++) {
    const { first, group, bars } = runsFor(strip, 1000);
    expect(first).toBeLessThanOrEqual(strip.first);
    expect(first + group * bars).toBeGreaterThanOrEqual(strip.first + 1000 / strip.pitch);
    expect(bars).toBeLessThan(1000);
    strip = zoomedStrip(strip, 0.6, 250, SET, 1000);
  }
  expect(strip.first + 250 / strip.pitch).toBeCloseTo(2_500_500, 3);
});
