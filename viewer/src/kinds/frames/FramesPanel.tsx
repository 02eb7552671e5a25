/** The slowest frames, and for one of them which zones took longer than in a typical frame. */
import {
  formatCount,
  formatDifference,
  formatDuration,
  formatShare,
  formatTime,
} from '../../base/format';
import { Toolbar } from '../../panels/parts';
import { goToSpan } from '../../state/actions';
import { currentRange, rangeNumber, timeScope } from '../../state/selection';
import { Answer, Empty, More } from '../../widgets/Answer';
import { Meter, SiteName } from '../../widgets/cells';
import { Facts } from '../../widgets/Facts';
import { useQuery } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { pointAtSite } from '../zones/state';
import type { Frame, FrameCause, FrameExplanation } from './api';
import { reasonFor } from './details';
import { FrameTime, frameTitle, whyLeftOut } from './FrameCard';
import { frameSetId, mainBudget, visitFrame } from './state';

/** As the route `frames/explain` has it. */
const MOST_CAUSES = 50;

const FRAME_COLUMNS: Column<Frame>[] = [
  column.text('Slowest', { width: 90, grow: 1 }, frameTitle),
  column.number('Time', { width: 84 }, ({ begin, end }) => <FrameTime ns={end - begin} />),
  column.number('Start', { width: 84 }, ({ begin }) => formatTime(begin, 3)),
];

function Causes({ frame, typical_ns: typical, known_until: known, causes }: FrameExplanation) {
  const duration = frame.end - frame.begin;
  const nothing =
    known === undefined
      ? 'No zone took longer than it usually does'
      : 'The file lacks the zones of this frame';
  const most = Math.max(...causes.map((cause) => cause.excess_ns), 1);
  const columns: Column<FrameCause>[] = [
    column.text('Zone', { width: 130, grow: 1 }, ({ site }) => (
      <SiteName site={site.id ? site : null} />
    )),
    column.number('Extra time', { width: 96 }, ({ excess_ns: ns }) => (
      <Meter share={ns / most}>{formatDifference(ns)}</Meter>
    )),
    column.duration('Self time', (cause) => cause.self_ns),
    column.duration('Typical', (cause) => cause.typical_self_ns),
    column.count('Calls', (cause) => cause.count, { width: 68 }),
    column.text('Why', { width: 150, grow: 4 }, (cause) => (
      <span class="dim" title={reasonFor(cause)}>
        {reasonFor(cause)}
      </span>
    )),
  ];
  return (
    <>
      <div class="toolbar">
        <span>
          <strong>{frameTitle(frame)}</strong> took {formatDuration(duration)}; a typical frame
          takes {formatDuration(typical)}.
        </span>
      </div>
      {causes.length === 0 ? (
        <Empty title={frame.left_out && !frame.startup ? whyLeftOut(frame) : nothing} />
      ) : (
        <Table
          label="Causes"
          rows={causes}
          columns={columns}
          onOpen={({ longest }) => longest && goToSpan(longest)}
          onPoint={pointAtSite}
        />
      )}
      {causes.length >= MOST_CAUSES && <p class="more">Only the largest causes are listed.</p>}
    </>
  );
}

export const NoFrames = () => (
  <Empty title="No frames in this trace">
    Put <code>LAPSE_FRAME()</code> at the end of the main loop and record again.
  </Empty>
);

export function FramesPanel() {
  const [set, budget] = [frameSetId.value, mainBudget.value];
  const limits = timeScope.value;
  const asked = useQuery(
    'frames/statistics',
    set ? { ...limits, set, budget_ns: budget, limit: 100 } : null,
  );
  const { from = -Infinity, to = Infinity } = limits;
  const { begin = from, end = to } = currentRange.value ?? {};
  const chosen = begin >= from && end <= to ? rangeNumber.value : null;
  const number = chosen ?? asked.data?.worst[0]?.number;
  const explained = useQuery(
    'frames/explain',
    set && number !== undefined ? { set, number } : null,
  );
  if (!set) return <NoFrames />;
  const all = asked.data;
  return (
    <>
      <Toolbar limits="time">
        {all && all.count > 0 && (
          <Facts
            inline
            of={[
              ['Frames', formatCount(all.count)],
              ['Left out', all.interrupted > 0 && `${formatCount(all.interrupted)} interrupted`],
              ['Mean', formatDuration(all.mean_ns)],
              ['Median', formatDuration(all.p50_ns)],
              ['P90', formatDuration(all.p90_ns)],
              ['P99', formatDuration(all.p99_ns)],
              ['Max', formatDuration(all.max_ns)],
              [
                `Over ${formatDuration(budget)}`,
                `${formatCount(all.over_budget)} (${formatShare(all.over_budget, all.count)})`,
              ],
            ]}
          />
        )}
      </Toolbar>
      <div class="columns">
        <div class="column">
          <Answer of={asked}>
            {({ worst, count }) =>
              count === 0 ? (
                <Empty
                  title={`No whole frame ${limits.from === undefined ? 'besides the start-up' : 'within the selection'}`}
                />
              ) : (
                <>
                  <Table
                    label="Slowest frames"
                    rows={worst}
                    columns={FRAME_COLUMNS}
                    isSelected={(row) => row.number === number}
                    onOpen={visitFrame}
                  />
                  <More shown={worst.length} of={count}>
                    The frame bar has all.
                  </More>
                </>
              )
            }
          </Answer>
        </div>
        <div class="column widest">
          {number !== undefined && <Answer of={explained}>{(why) => <Causes {...why} />}</Answer>}
        </div>
      </div>
    </>
  );
}
