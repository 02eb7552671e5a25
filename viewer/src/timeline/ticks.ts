/** The ruler's marks. Zoomed in, they count from a round time, which is shown once. */
import type { Ns } from '../api/common';
import { DAY, formatTime, HOUR, MINUTE, SECOND } from '../base/format';
import { roundStep } from '../base/numbers';
import type { TimeWindow } from '../base/time-window';

const LEAST_GAP = 84;
const CLOCK_STEPS = [
  ...[15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];
const UNITS = [
  [1, 'ns'],
  [1e3, 'µs'],
  [1e6, 'ms'],
] as const;

const unitFor = (window: TimeWindow) => UNITS.find(([ns]) => window.span < 1000 * ns);

/** What the labels count from, as text; empty if that is the start of the trace. */
export function rulerOrigin(window: TimeWindow): { time: Ns; label: string } {
  const above = 1000 * (unitFor(window)?.[0] ?? 0);
  const time = above && window.start > 0 ? window.start - (window.start % above) : 0;
  return { time, label: time ? `${formatTime(time, 9 - Math.round(Math.log10(above)))} +` : '' };
}

export function rulerTicks(window: TimeWindow, width: number): { time: Ns; label: string }[] {
  const least = (window.span * LEAST_GAP) / width;
  const step =
    least <= 10 * SECOND
      ? roundStep(least)
      : (CLOCK_STEPS.find((ns) => ns >= least) ?? roundStep(least / DAY) * DAY);
  const [origin, unit] = [rulerOrigin(window).time, unitFor(window)];
  const decimals = (ns: number) => Math.max(Math.ceil(Math.log10(ns / step) - 1e-9), 0);
  const ticks = [];
  const first = Math.max(window.start - (window.start % step), 0);
  for (let time = first; window.shareOf(time) < 1 && ticks.length < 1000; time += step) {
    const label = unit
      ? `${((time - origin) / unit[0]).toFixed(decimals(unit[0]))} ${unit[1]}`
      : formatTime(time, decimals(SECOND));
    ticks.push({ time, label });
  }
  return ticks;
}
