/** Which frames the frame bar shows. Places along it are frame numbers, perhaps with a fraction. */
import { clamp } from '../../base/numbers';
import type { FrameSet } from './api';

export interface Viewport {
  first: number;
  /** Pixels a frame. */
  pitch: number;
}

type Numbers = Pick<FrameSet, 'first' | 'last'>;

const WIDEST = 24;
const NARROWEST_BAR = 3;
export const FOLLOW_PITCH = 4;

export function wholeViewport(set: Numbers, width: number): Viewport {
  return { first: set.first, pitch: Math.min(width / (set.last + 1 - set.first), WIDEST) };
}

export function keptWithin({ first, pitch }: Viewport, set: Numbers, width: number): Viewport {
  return { first: clamp(first, set.first, set.last + 1 - width / pitch), pitch };
}

export function zoomedViewport(
  viewport: Viewport,
  factor: number,
  x: number,
  set: Numbers,
  width: number,
) {
  const least = Math.min(wholeViewport(set, width).pitch, FOLLOW_PITCH);
  const pitch = clamp(viewport.pitch / factor, least, WIDEST);
  return keptWithin({ first: viewport.first + x / viewport.pitch - x / pitch, pitch }, set, width);
}

/**
 * The runs to ask for. Their length is a power of two and they start on its multiples, so that bars
 * keep their frames while the viewport moves; and they come in blocks, so that most moves ask nothing.
 */
export function runsFor({ first, pitch }: Viewport, width: number) {
  const group = 2 ** Math.max(Math.ceil(Math.log2(NARROWEST_BAR / pitch)), 0);
  const block = 128 * group;
  const from = Math.max(Math.floor(first / block) - 1, 0) * block;
  const to = (Math.ceil((first + width / pitch) / block) + 1) * block;
  return { first: from, group, bars: Math.min((to - from) / group, 8192) };
}
