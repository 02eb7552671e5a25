/**
 * The stretch of time in view. Days into a trace a double has no room for fractions of a nanosecond,
 * so the left edge is a whole number plus a fraction, and times are made relative to it before any
 * other arithmetic. A "share" is a place across the window, from 0 to 1.
 */
import type { Ns } from '../api/common';
import { clamp } from './numbers';

export interface Range {
  begin: Ns;
  end: Ns;
}

const SHORTEST_SPAN = 8;
/** Room left beyond the ends of the trace, as a share of its length. */
const MARGIN = 0.01;

export class TimeWindow {
  readonly start: Ns;
  readonly fraction: number;

  constructor(
    start: Ns,
    offset: number,
    readonly span: number,
  ) {
    const whole = Math.floor(offset);
    this.start = start + whole;
    this.fraction = offset - whole;
  }

  static around({ begin, end }: Range, margin = 0.06): TimeWindow {
    const span = Math.max((end - begin) * (1 + 2 * margin), SHORTEST_SPAN);
    return new TimeWindow(begin, (end - begin - span) / 2, span);
  }

  static whole(traceEnd: Ns): TimeWindow {
    return TimeWindow.around({ begin: 0, end: traceEnd }, MARGIN);
  }

  /** The nearest whole nanosecond. */
  timeAt(share: number): Ns {
    return this.start + Math.round(this.fraction + share * this.span);
  }

  shareOf(time: Ns): number {
    return (time - this.start - this.fraction) / this.span;
  }

  panned(shares: number): TimeWindow {
    return new TimeWindow(this.start, this.fraction + shares * this.span, this.span);
  }

  /** What is at `share` stays there. */
  zoomed(factor: number, share: number): TimeWindow {
    const span = Math.max(this.span * factor, SHORTEST_SPAN);
    return new TimeWindow(this.start, this.fraction + share * (this.span - span), span);
  }

  within(traceEnd: Ns): TimeWindow {
    const whole = TimeWindow.whole(traceEnd);
    if (this.span >= whole.span) return whole;
    const margin = Math.min(this.span / 2, (whole.span - traceEnd) / 2);
    if (this.shareOf(0) * this.span > margin) return new TimeWindow(0, -margin, this.span);
    if ((1 - this.shareOf(traceEnd)) * this.span > margin)
      return new TimeWindow(traceEnd, margin - this.span, this.span);
    return this;
  }

  /** Part of the way to `target`, zooming at an even pace about the point that both share. */
  towards(target: TimeWindow, progress: number): TimeWindow {
    const span = this.span * (target.span / this.span) ** progress;
    const change = this.span - target.span;
    const left = Math.abs(change) < this.span / 100 ? 1 - progress : (span - target.span) / change;
    const distance = this.start - target.start + this.fraction - target.fraction;
    return new TimeWindow(target.start, target.fraction + distance * clamp(left, 0, 1), span);
  }
}
