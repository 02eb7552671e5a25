/** The durations of a site's zones, with a brush that picks some of its bins. */
import { useState } from 'preact/hooks';
import type { Ns } from '../../api/common';
import { formatCount, formatDuration, formatDurations, formatOnScale } from '../../base/format';
import { clamp } from '../../base/numbers';
import { Canvas } from '../../widgets/Canvas';
import { Facts } from '../../widgets/Facts';
import type { Gestures } from '../../widgets/gestures';
import type { Pen } from '../../widgets/pen';
import { Tooltip } from '../../widgets/Tooltip';
import type { Size } from '../../widgets/use-size';
import type { Histogram } from './api';

const [SIDE, TOP, AXIS] = [10, 18, 20];
const LABEL_PITCH = 76;

/** Both inclusive. */
export interface Brush {
  min_ns: Ns;
  max_ns: Ns;
}

interface Props {
  histogram: Histogram;
  logCount: boolean;
  brush: Brush | null;
  onBrush: (brush: Brush | null) => void;
}

export function HistogramView({ histogram, logCount, brush, onBrush }: Props) {
  const { bins } = histogram;
  const [hovered, setHovered] = useState<number | null>(null);
  const [dragged, setDragged] = useState<Brush | null>(null);
  const shown = dragged ?? brush;

  function brushOver(from: number, to: number): Brush | null {
    const first = bins[Math.max(Math.min(from, to), 0)];
    const last = bins[Math.min(Math.max(from, to), bins.length - 1)];
    return first && last ? { min_ns: first[0], max_ns: last[1] - 1 } : null;
  }

  function paint(pen: Pen): void {
    const { accent, dim, line, text } = pen.palette;
    const [pitch, bottom] = [(pen.width - 2 * SIDE) / bins.length, pen.height - AXIS];
    const scale = (count: number) => (logCount ? Math.log1p(count) : count);
    const tallest = scale(Math.max(...bins.map((bin) => bin[2])));
    let labelEnd = -Infinity;
    bins.forEach(([begin, end, count], index) => {
      const left = SIDE + index * pitch;
      const picked = shown !== null && end > shown.min_ns && begin <= shown.max_ns;
      if (picked) pen.translucent(0.14, () => pen.box(accent, left, TOP, left + pitch, bottom));
      const top = bottom - Math.max((scale(count) / tallest) * (bottom - TOP), 2);
      const color = index === hovered ? text : shown && !picked ? dim : accent;
      if (count > 0) pen.box(color, left, top, left + pitch - 1, bottom);
      const label = formatOnScale(
        begin,
        Math.ceil(LABEL_PITCH / pitch) * (end - begin),
        'nanoseconds',
      );
      if (left < labelEnd || left + pen.measure(label) + 4 > pen.width) return;
      pen.vertical(line, left, bottom, bottom + 14);
      pen.label(dim, label, left + 4, bottom + 10);
      labelEnd = left + Math.max(LABEL_PITCH, pen.measure(label) + 12);
    });
    pen.horizontal(line, bottom, SIDE, pen.width - SIDE);

    labelEnd = -Infinity;
    const marks = { median: histogram.p50_ns, P90: histogram.p90_ns, P99: histogram.p99_ns };
    for (const [name, ns] of Object.entries(marks)) {
      const index = Math.max(
        bins.findLastIndex(([begin]) => begin <= ns),
        0,
      );
      const [begin, end] = bins[index] ?? [0, 1];
      const x = SIDE + (index + Math.min((ns - begin + 0.5) / (end - begin), 1)) * pitch;
      pen.translucent(0.55, () => pen.vertical(text, x, TOP - 3, bottom));
      const left = Math.max(clamp(x - pen.measure(name) / 2, 2, pen.width - 26), labelEnd);
      labelEnd = left + pen.label(dim, name, left, 8) + 6;
    }
  }

  function gestures({ width }: Size): Gestures {
    const binAt = (x: number) =>
      clamp(Math.floor(((x - SIDE) / (width - 2 * SIDE)) * bins.length), 0, bins.length - 1);
    return {
      hover: (at) => setHovered(at && binAt(at.x)),
      click: ({ x }) => onBrush(bins[binAt(x)]?.[2] ? brushOver(binAt(x), binAt(x)) : null),
      drag: (from) => ({
        move: ({ x }) => setDragged(brushOver(binAt(from.x), binAt(x))),
        end({ x }) {
          setDragged(null);
          onBrush(brushOver(binAt(from.x), binAt(x)));
        },
      }),
    };
  }

  /** Arrows step from bin to bin that has zones; with Shift they widen the brush. */
  function onKeyDown(event: KeyboardEvent): void {
    const first = brush ? bins.findIndex(([, end]) => end > brush.min_ns) : bins.length;
    const last = brush ? bins.findLastIndex(([begin]) => begin <= brush.max_ns) : -1;
    const right = event.key === 'ArrowRight';
    if (!right && event.key !== 'ArrowLeft') return;
    event.preventDefault();
    const next = right
      ? bins.findIndex((bin, index) => index > last && bin[2] > 0)
      : bins.findLastIndex((bin, index) => index < first && bin[2] > 0);
    if (next >= 0)
      onBrush(brushOver(event.shiftKey && brush ? (right ? first : last) : next, next));
  }

  const bin = hovered === null ? undefined : bins[hovered];
  return (
    <div class="canvas-box">
      <Canvas label="Histogram" paint={paint} gestures={gestures} onKeyDown={onKeyDown} />
      {bin && (
        <Tooltip>
          <h3>{formatDurations(bin[0], bin[1])}</h3>
          <Facts
            of={[
              ['Zones', formatCount(bin[2])],
              ['Sum of their times', formatDuration(bin[3])],
            ]}
          />
        </Tooltip>
      )}
    </div>
  );
}
