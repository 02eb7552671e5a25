/** The slowest frames, and for one of them which zones took longer than in a typical frame. */
import type { Frame, FrameCause, FrameExplanation } from '../api/frames';
import {
  formatCount,
  formatDifference,
  formatDuration,
  formatShare,
  formatTime,
} from '../base/format';
import { reasonFor } from '../details/FrameView';
import { frameTitle, whyLeftOut } from '../framebar/FrameCard';
import { goToZone, visitFrame } from '../state/actions';
import { currentRange, frame, frameSetId, timeScope } from '../state/selection';
import { mainBudget } from '../state/settings';
import { Answer, Empty, More } from '../widgets/Answer';
import { countColumn, durationColumn, FrameTime, Meter, SiteName } from '../widgets/cells';
import { Facts } from '../widgets/Facts';
import { type Column, listed, Table } from '../widgets/Table';
import { useQuery } from '../widgets/use-query';
import { pointAtSite, siteColumn, Toolbar } from './parts';

/** As the route `frames/explain` has it. */
const MOST_CAUSES = 50;

const FRAME_COLUMNS: Column<Frame>[] = [
  { title: 'Slowest', width: 90, grow: 1, cell: frameTitle },
  {
    title: 'Time',
    width: 84,
    numeric: true,
    cell: ({ begin, end }) => <FrameTime ns={end - begin} />,
  },
  { title: 'Start', width: 84, numeric: true, cell: ({ begin }) => formatTime(begin, 3) },
];

function Causes({ frame, typical_ns: typical, known_until: known, causes }: FrameExplanation) {
  const duration = frame.end - frame.begin;
  const most = Math.max(...causes.map((cause) => cause.excess_ns), 1);
  const columns: Column<FrameCause>[] = [
    {
      ...siteColumn,
      width: 130,
      grow: 1,
      cell: ({ site }) => <SiteName site={site.id ? site : null} />,
    },
    {
      title: 'Extra time',
      width: 96,
      numeric: true,
      cell: ({ excess_ns: ns }) => <Meter share={ns / most}>{formatDifference(ns)}</Meter>,
    },
    durationColumn('Self time', (cause) => cause.self_ns),
    durationColumn('Typical', (cause) => cause.typical_self_ns),
    { ...countColumn('Calls', (cause: FrameCause) => cause.count), width: 68 },
    {
      title: 'Why',
      width: 150,
      grow: 4,
      cell: (cause) => (
        <span class="dim" title={reasonFor(cause)}>
          {reasonFor(cause)}
        </span>
      ),
    },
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
        <Empty
          title={
            frame.left_out && !frame.startup
              ? whyLeftOut(frame)
              : known === undefined
                ? 'No zone took longer than it usually does'
                : 'The file lacks the zones of this frame'
          }
        />
      ) : (
        <Table
          label="Causes"
          rows={listed(causes)}
          columns={columns}
          onOpen={({ longest }) => longest && goToZone(longest)}
          onPoint={pointAtSite}
        />
      )}
      {causes.length >= MOST_CAUSES && <p class="more">Only the largest causes are listed.</p>}
    </>
  );
}

export function FramesPanel() {
  const [set, budget] = [frameSetId.value, mainBudget.value];
  const limits = timeScope.value;
  const asked = useQuery(
    'frames/statistics',
    set ? { ...limits, set, budget_ns: budget, limit: 100 } : null,
  );
  const { from = -Infinity, to = Infinity } = limits;
  const { begin = from, end = to } = currentRange.value ?? {};
  const chosen = begin >= from && end <= to ? frame.value : null;
  const number = chosen ?? asked.data?.worst[0]?.number;
  const explained = useQuery(
    'frames/explain',
    set && number !== undefined ? { set, number } : null,
  );
  if (!set)
    return (
      <Empty title="No frames in this trace">
        Put <code>LAPSE_FRAME()</code> at the end of the main loop and record again.
      </Empty>
    );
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
                    rows={listed(worst)}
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
