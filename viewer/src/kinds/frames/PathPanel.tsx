/** Each zone's share of the frames' critical paths, beside all of its time. */
import { formatCount, formatDuration, formatShare } from '../../base/format';
import { Toolbar } from '../../panels/parts';
import { timeScope } from '../../state/selection';
import { Answer, Empty } from '../../widgets/Answer';
import { Share } from '../../widgets/cells';
import { Facts } from '../../widgets/Facts';
import { usePages } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { siteColumn } from '../zones/parts';
import { findSite, pointAtSite } from '../zones/state';
import type { PathShare } from './api';
import { NoFrames } from './FramesPanel';
import { frameSetId } from './state';

const columnsOf = (whole: number): Column<PathShare>[] => [
  siteColumn,
  column.duration('On path', (row) => row.path_ns, { hint: 'Its self time on the paths' }),
  column.number('Share', { width: 96 }, (row) => <Share part={row.path_ns} of={whole} />),
  column.duration('With children', (row) => row.path_total_ns, { width: 104 }),
  column.duration('Preempted', (row) => row.states.preempted, { width: 88 }),
  column.duration('Blocked', (row) => row.states.blocked),
  column.number('All self', { hint: 'On and off the paths', width: 80 }, (row) =>
    row.self_ns === null ? '' : formatDuration(row.self_ns),
  ),
  column.number('All total', { width: 80 }, (row) =>
    row.total_ns === null ? '' : formatDuration(row.total_ns),
  ),
];

export function PathPanel() {
  const set = frameSetId.value;
  const asked = usePages('frames/path', set ? { ...timeScope.value, set } : null);
  if (!set) return <NoFrames />;
  const all = asked.data;
  const share = (ns: number) => formatShare(ns, all?.total_ns ?? 0);
  return (
    <>
      <Toolbar limits="time">
        {all && all.count > 0 && (
          <Facts
            inline
            of={[
              ['Frames', formatCount(all.count)],
              ['Time', formatDuration(all.total_ns)],
              ['Serial', share(all.serial_ns)],
              ['Inferred', all.inferred_ns > 0 && share(all.inferred_ns)],
              ['Without context switches', all.states.unknown > 0 && share(all.states.unknown)],
            ]}
          />
        )}
      </Toolbar>
      <Answer of={asked} empty={<Empty title="No whole frame" />}>
        <Table
          label="Critical path"
          rows={asked.rows}
          columns={columnsOf(all?.total_ns ?? 0)}
          onPoint={pointAtSite}
          onOpen={({ site }) => site.id && findSite(site)}
        />
      </Answer>
    </>
  );
}
