/** A bar for each rank's time in one zone. Ranks that share a pixel show as the slowest of them. */
import { useSignal } from '@preact/signals';
import type { Site } from '../../api/common';
import { formatDuration } from '../../base/format';
import { clamp } from '../../base/numbers';
import { goToRow } from '../../state/arrangement';
import { processName } from '../../state/trace';
import { Canvas } from '../../widgets/Canvas';
import type { Pen } from '../../widgets/pen';
import { Tooltip } from '../../widgets/Tooltip';
import type { RankTime } from './api';

const [MARGIN, TEXT_HEIGHT, NARROWEST_BAR] = [8, 18, 2];

function barsOf(times: RankTime[], width: number): RankTime[] {
  const count = clamp(Math.floor((width - 2 * MARGIN) / NARROWEST_BAR), 1, times.length);
  const bars: RankTime[] = [];
  times.forEach((time, index) => {
    const at = Math.floor((index * count) / times.length);
    if (time.total_ns > (bars[at]?.total_ns ?? -1)) bars[at] = time;
  });
  return bars;
}

function barAt(times: RankTime[], width: number, x: number): RankTime | undefined {
  const bars = barsOf(times, width);
  return bars[Math.floor(((x - MARGIN) / (width - 2 * MARGIN)) * bars.length)];
}

export function RankChart({ site, times }: { site: Site; times: RankTime[] }) {
  const pointed = useSignal<RankTime | undefined>(undefined);

  function paint(pen: Pen): void {
    pen.box(pen.palette.surface, 0, 0, pen.width, pen.height);
    const bars = barsOf(times, pen.width);
    const most = bars.reduce((max, bar) => Math.max(max, bar.total_ns), 1);
    const mean = times.reduce((sum, time) => sum + time.total_ns, 0) / times.length;
    const [step, bottom] = [(pen.width - 2 * MARGIN) / bars.length, pen.height - TEXT_HEIGHT];
    const yOf = (ns: number) => bottom - (ns / most) * (bottom - TEXT_HEIGHT);
    const { fill } = pen.palette.swatch(site.name, site.color);
    bars.forEach((bar, index) => {
      const color = bar === pointed.value || bar.total_ns === most ? pen.palette.accent : fill;
      const left = MARGIN + index * step;
      pen.box(color, left, yOf(bar.total_ns), left + step - (step > 4 ? 1 : 0), bottom);
    });
    pen.horizontal(pen.palette.dim, yOf(mean));
    const title = `${site.name}: max ${formatDuration(most)}, mean ${formatDuration(mean)}`;
    const ends = [times[0], times.at(-1)].map((time) => processName(time?.process ?? 0) ?? '');
    pen.label(pen.palette.dim, title, MARGIN, TEXT_HEIGHT / 2);
    pen.label(pen.palette.dim, ends.join('  to  '), MARGIN, bottom + TEXT_HEIGHT / 2);
  }

  return (
    <div class="canvas-box">
      <Canvas
        label="Time by rank"
        paint={paint}
        gestures={({ width }) => ({
          hover: (at) => (pointed.value = at ? barAt(times, width, at.x) : undefined),
          click: ({ x }) => goToRow(barAt(times, width, x)?.process ?? 0),
        })}
      />
      {pointed.value && (
        <Tooltip>
          <h3>{processName(pointed.value.process)}</h3>
          {formatDuration(pointed.value.total_ns)}
        </Tooltip>
      )}
    </div>
  );
}
