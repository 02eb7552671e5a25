/** The path as one line under the zones that it goes through, dashed where it is inferred. */
import type { Id } from '../../api/common';
import { DEPTH_HEIGHT, depthTop } from '../../plugin/kind';
import type { Scene } from '../../tiles/scene';
import { headHeight, layout, rowsOnScreen, tracksOnScreen } from '../../timeline/rows';
import type { Pen } from '../../widgets/pen';
import type { PathStep } from './api';
import { crossesThreads, currentStep, pointedStep, shownPath } from './state';

const DASHES = [5, 3];
const OFF_SCREEN = 20;

/** The bottom of the step's zone. A row out of sight is just past the nearer edge. */
function heightFinder(pen: Pen): (step: PathStep) => number {
  const rows = new Map(tracksOnScreen.value.map((row) => [row.id, row]));
  const order = new Map<Id | undefined, number>(layout.value.scrolling.map(({ id }, i) => [id, i]));
  const last = order.get(rowsOnScreen.value.at(-1)?.id) ?? 0;
  return ({ track, zone }) => {
    const row = rows.get(track);
    if (!row) return (order.get(track) ?? Infinity) < last ? -OFF_SCREEN : pen.height + OFF_SCREEN;
    return depthTop(row, zone ? Math.min(zone.depth + 1, row.depths) : 0) - 1;
  };
}

export function paintPath(pen: Pen, scene: Scene): void {
  const path = shownPath.value;
  const marked = path?.steps[pointedStep.value ?? currentStep.value ?? -1];
  if (!path || !(marked ?? crossesThreads(path))) return;
  const y = heightFinder(pen);
  const x = (time: number) => Math.max(Math.min(scene.x(time), pen.width + 8), -8);
  const trace = (inferred?: boolean) => (line: CanvasPath) =>
    path.steps.forEach((step, i) => {
      const before = path.steps[i - 1] ?? step;
      const crosses = before.track !== step.track;
      if (inferred === undefined || inferred === (crosses && step.inferred !== before.inferred)) {
        line.moveTo(x(step.begin), y(before));
        line.lineTo(x(step.begin), y(step));
      }
      if (inferred) return;
      line.moveTo(x(step.begin), y(step));
      line.lineTo(x(step.end), y(step));
    });
  const color = pen.palette.named('path');
  pen.clipped(0, headHeight.value, pen.width, pen.height, () => {
    pen.stroke(pen.palette.canvas, 4, trace());
    pen.stroke(color, 2, trace(false));
    pen.context.setLineDash(DASHES);
    pen.stroke(color, 2, trace(true));
    pen.context.setLineDash([]);
    if (!marked) return;
    const [left, right] = [x(marked.begin), x(marked.end)];
    const top = y(marked) - (marked.zone ? DEPTH_HEIGHT : 4);
    pen.translucent(0.25, () => pen.box(color, left, top, right, y(marked)));
    pen.outline(color, left - 1, top, right + 1, y(marked) + 2, 2);
  });
}
