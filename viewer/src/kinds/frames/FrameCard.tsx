import type { Id, Ns } from '../../api/common';
import { formatCount, formatDuration, formatRate, formatTime } from '../../base/format';
import { Slot } from '../../plugin/kind';
import { Facts } from '../../widgets/Facts';
import type { Frame } from './api';
import { budgetLevel } from './state';

declare module '../../plugin/kind' {
  interface Slots {
    /** By default, of the chosen set. */
    framePicture: { set?: Id; frame: Frame };
  }
}

export const frameTitle = ({ number, startup }: Frame): string =>
  startup ? 'Start-up frame' : `Frame ${formatCount(number)}`;

const REASONS = {
  startup: 'It holds the start-up',
  suspended: 'Recording was suspended in it',
  gap: 'Data was lost in it',
};

export const whyLeftOut = ({ left_out: reason }: Frame): string => (reason ? REASONS[reason] : '');

export const budgetDot = (level: number) => ({
  class: 'frame-time',
  style: `--budget: var(--budget-${level})`,
});

export function FrameTime({ ns }: { ns: Ns }) {
  return <span {...budgetDot(budgetLevel(ns))}>{formatDuration(ns)}</span>;
}

/** A frame that is left out is not held against the budget. */
export function FrameLength({ frame }: { frame: Frame }) {
  const ns = frame.end - frame.begin;
  return frame.left_out ? <span>{formatDuration(ns)}</span> : <FrameTime ns={ns} />;
}

/** For a tooltip. `among` is how many frames this one is the worst of. */
export function FrameCard({ set, frame, among }: { set?: Id; frame: Frame; among: number }) {
  return (
    <>
      <h3>{frameTitle(frame)}</h3>
      <Facts
        of={[
          ['Time', <FrameLength frame={frame} />],
          ['Rate', !frame.left_out && formatRate(frame.end - frame.begin)],
          ['Left out', whyLeftOut(frame)],
          ['Start', formatTime(frame.begin, 6)],
          ['Worst of', among > 1 && `${formatCount(among)} frames`],
        ]}
      />
      <Slot of="framePicture" set={set} frame={frame} />
    </>
  );
}
