/** Frames: the rounds of a program's main loop. */
import { formatCount, formatDuration, formatRate } from '../../base/format';
import { isReport } from '../../net/kept/parts';
import type { Kind } from '../../plugin/kind';
import { attempt, notify } from '../../state/overlays';
import { rangeNumber, selectedSpan } from '../../state/selection';
import { TextField } from '../../widgets/controls';
import { Legend } from '../../widgets/Facts';
import { FrameView, SlowestFrames } from './details';
import { FrameBar } from './FrameBar';
import { budgetDot } from './FrameCard';
import { FramesPanel } from './FramesPanel';
import { PathPanel } from './PathPanel';
import {
  budgets,
  frameSet,
  frameSetId,
  frameSets,
  goToWorstFrame,
  rates,
  stepFrame,
} from './state';
import { frameRow, paintFrameLines } from './timeline';
import './style.css';

const BUDGET_NAMES = ['Fast', 'On budget', 'Slow'];

function setRate(index: number, text: string): void {
  const rate = Number(text);
  if (rate >= 1e-3 && rate <= 1e9) rates.change((old) => old.with(index, rate));
  else notify(`“${text}” is not a number of frames a second.`, true);
}

function Budgets() {
  return (
    <>
      <h3>Frame budgets, in frames a second</h3>
      {rates.value.map((rate, index) => (
        <label class="beside">
          <span {...budgetDot(index)}>
            {BUDGET_NAMES[index]}: up to {formatDuration(budgets.value[index] ?? 0)}
          </span>
          <TextField
            label={BUDGET_NAMES[index] ?? ''}
            value={String(rate)}
            onChange={(text) => setRate(index, text)}
          />
        </label>
      ))}
      <span {...budgetDot(3)}>Very slow: longer</span>
    </>
  );
}

const GESTURES: [string, string][] = [
  ['Click, drag', 'Go to a frame, or to several'],
  ['Wheel', 'Zoom the bar'],
  ['Shift + drag', 'Pan the bar'],
];

const step = (which: number) => attempt(stepFrame(which ? 'next' : 'previous'));

export const frames: Kind = {
  panels: [
    { order: 60, name: 'frames', title: 'Frames', View: FramesPanel },
    { order: 65, name: 'path', title: 'Critical path', View: PathPanel },
  ],
  shortcuts: [
    { order: 30, keys: ['q', 'e'], does: 'Previous and next frame', run: step },
    { order: 30, keys: ['x'], does: 'Worst frame', run: () => attempt(goToWorstFrame()) },
  ],
  slots: {
    aboveTimeline: () => frameSetId.value > 0 && <FrameBar />,
    overview: SlowestFrames,
    settings: isReport ? undefined : Budgets,
    help: () => <Legend title="Frame bar" of={GESTURES} />,
  },
  rows: () => frameSets.value.filter(({ id }) => id !== frameSetId.value).map(frameRow),
  underRuler: () => frameSet.value && frameRow(frameSet.value),
  paintUnder: paintFrameLines,
  details() {
    const number = selectedSpan.value ? null : rangeNumber.value;
    return number !== null && frameSetId.value > 0 && <FrameView number={number} />;
  },
  headerFacts: () => [['Frames', frameSet.value && formatCount(frameSet.value.count)]],
  liveFacts: ({ frame_ns: ns }) => [
    ['Frame rate', ns !== null && `${formatRate(ns)}, ${formatDuration(ns)}`],
  ],
  counts: { order: 30, facts: (counts) => [['Frames', formatCount(counts.frames)]] },
};
