import { expect, test } from 'vitest';
import {
  DAY,
  formatDuration,
  formatDurations,
  formatOnScale,
  formatTime,
  formatValue,
  HOUR,
  parseDuration,
  shortLocation,
} from './format';

test.each([
  [0, '0 ns'],
  [2.5, '2.5 ns'],
  [999, '999 ns'],
  [999.6, '1.00 µs'],
  [9_996, '10.0 µs'],
  [999_600, '1.00 ms'],
  [16_666_667, '16.7 ms'],
  [59.96e9, '1 min 0 s'],
  [3599.7e9, '1 h 0 min'],
  [3 * DAY + 4 * HOUR, '3 d 4 h'],
  [-1500, '−1.50 µs'],
])('a duration of %d ns reads %s', (ns, text) => {
  expect(formatDuration(ns)).toBe(text);
});

test('a moment keeps every nanosecond, months into a trace', () => {
  expect(formatTime(1_234_567_891)).toBe('1.234 567 891 s');
  expect(formatTime(125_120_450_999, 6)).toBe('2:05.120 450');
  expect(formatTime(100 * DAY + 999_999_999)).toBe('100d 0:00:00.999 999 999');
  expect(formatTime(-5e8, 1)).toBe('−0.5 s');
});

test('a duration is read with any unit, also as it is shown, and never without one', () => {
  const texts = ['3us', ' 1.5 ms ', '.5s', '3.00 µs', '7ns'];
  expect(texts.map(parseDuration)).toEqual([3000, 1_500_000, 5e8, 3000, 7]);
  for (const text of ['', '3', '30', 'ms', '-1ms', '3 constructor', '99999999999s'])
    expect(parseDuration(text), text).toBeNull();
});

test.each([
  [1536, 'bytes', '1.50 KiB (1,536 B)'],
  [12_345_678, 'number', '12,345,678'],
  [1500000.95, 'number', '1,500,000.95'],
  [1500003.75, 'watts', '1,500,003.75 W'],
  [1 + 2 ** -52, 'number', '1.0000000000000002'],
  [Math.fround(0.1), 'percent', '0.1 %'],
  [1e300, 'number', '1e+300'],
  [-2.5e-9, 'number', '-2.5e-9'],
] as const)('the value %d as %s reads %s', (value, as, text) => {
  expect(formatValue(value, as)).toBe(text);
});

test('the ends of a scale are short, but never read alike', () => {
  expect(formatOnScale(1 / 3, 0.2, 'number')).toBe('0.333333');
  expect(formatOnScale(1500003.75, 2.8, 'number')).toBe('1,500,003.75');
  expect(formatOnScale(2 ** 30, 2 ** 29, 'bytes')).toBe('1.00 GiB');
  expect(formatDurations(8_000_000, 8_000_050)).toBe('8,000,000 ns to 8,000,050 ns');
  for (const as of ['number', 'bytes', 'nanoseconds'] as const)
    for (let low = 1; low < 1e14; low = Math.ceil(low * 1.37))
      for (let step = 1; step < 1e14; step *= 3)
        expect(formatOnScale(low, step, as)).not.toBe(formatOnScale(low + step, step, as));
});

test('a location is shortened on either kind of path', () => {
  expect(shortLocation({ file: '/src/a.c', line: 3 })).toBe('a.c:3');
  expect(shortLocation({ file: 'C:\\src\\a.dll', line: 0 })).toBe('a.dll');
});
