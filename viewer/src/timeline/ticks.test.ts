import { expect, test } from 'vitest';
import { DAY, SECOND } from '../base/format';
import { TimeWindow } from '../base/time-window';
import { rulerOrigin, rulerTicks } from './ticks';

function ruler(start: number, span: number): string[] {
  const window = new TimeWindow(start, 0, span);
  return [rulerOrigin(window).label, ...rulerTicks(window, 300).map(({ label }) => label)];
}

test('ticks count from a round time', () => {
  expect(ruler(0, 3 * SECOND)).toEqual(['', '0 s', '1 s', '2 s']);
  expect(ruler(0, 90 * SECOND)).toEqual(['', '0 s', '30 s', '1:00']);
  expect(ruler(2_345_000_000, 1.5e6)).toEqual(['2 s +', '345.0 ms', '345.5 ms', '346.0 ms']);
  expect(ruler(3 * DAY + 1_000_120, 15)).toEqual([
    '3d 0:00:00.001 000 +',
    '120 ns',
    '125 ns',
    '130 ns',
  ]);
});

test('no two ticks read the same, at any zoom', () => {
  for (let span = 8; span < 50 * DAY; span *= 1.9) {
    const labels = rulerTicks(new TimeWindow(DAY + 123_456_789, 0, span), 1500).map(
      ({ label }) => label,
    );
    expect(labels.length).toBeGreaterThan(3);
    expect(new Set(labels).size).toBe(labels.length);
  }
});
