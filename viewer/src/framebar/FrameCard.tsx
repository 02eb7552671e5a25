import type { Frame } from '../api/frames';
import { formatCount, formatRate, formatTime } from '../base/format';
import { FrameTime } from '../widgets/cells';
import { Facts } from '../widgets/Facts';

export const frameTitle = ({ number, startup }: Frame): string =>
  startup ? 'Start-up frame' : `Frame ${formatCount(number)}`;

/** For a tooltip. `among` is how many frames this one is the worst of. */
export function FrameCard({ frame, among }: { frame: Frame; among: number }) {
  return (
    <>
      <h3>{frameTitle(frame)}</h3>
      <Facts
        of={[
          ['Time', <FrameTime ns={frame.end - frame.begin} />],
          ['Rate', formatRate(frame.end - frame.begin)],
          ['Start', formatTime(frame.begin, 6)],
          ['Worst of', among > 1 && `${formatCount(among)} frames`],
        ]}
      />
    </>
  );
}
