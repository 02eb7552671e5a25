import { expect, test } from 'vitest';
import { DAY } from './format';
import { TimeWindow } from './time-window';

const FAR = 90 * DAY;

test('zooming from months to nanoseconds keeps the time under the pointer', () => {
  let window = new TimeWindow(FAR - 300, 0, 1000);
  for (let step = 0; step < 100; step++) window = window.zoomed(0.9, 0.3);
  expect(window.span).toBe(8);
  expect(window.shareOf(FAR)).toBeCloseTo(0.3, 9);
  expect(window.shareOf(FAR + 1) - window.shareOf(FAR)).toBeCloseTo(1 / 8, 9);
});

test('pans of a hundredth of a nanosecond add up, months in', () => {
  let window = new TimeWindow(FAR, 0, 10);
  for (let pixel = 0; pixel < 250; pixel++) window = window.panned(0.001);
  expect(window.start).toBe(FAR + 2);
  expect(window.fraction).toBeCloseTo(0.5, 9);
});

test('the view stays at the trace', () => {
  expect(new TimeWindow(0, 0, 1e9).within(1000)).toEqual(TimeWindow.whole(1000));
  expect(new TimeWindow(-500, 0, 100).within(1000).timeAt(0)).toBe(-10);
  expect(new TimeWindow(5000, 0, 100).within(1000).timeAt(1)).toBe(1010);
  expect(TimeWindow.whole(0).span).toBeGreaterThan(0);
});

test('a glide starts and ends exactly, and keeps its target in view', () => {
  const [from, to] = [TimeWindow.whole(FAR), TimeWindow.around({ begin: DAY, end: DAY + 100 })];
  expect(from.towards(to, 0).shareOf(DAY)).toBeCloseTo(from.shareOf(DAY), 9);
  expect(from.towards(to, 1).shareOf(DAY)).toBeCloseTo(to.shareOf(DAY), 6);
  for (const progress of [0.1, 0.5, 0.9]) {
    expect(from.towards(to, progress).shareOf(DAY)).toBeGreaterThan(0);
    expect(from.towards(to, progress).shareOf(DAY)).toBeLessThan(1);
  }
});
