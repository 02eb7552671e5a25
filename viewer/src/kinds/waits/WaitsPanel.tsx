/** Where threads were blocked: ranked beside their stacks, or as an off-processor flame graph. */
import { computed, signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { formatDuration, formatShare, plural } from '../../base/format';
import { Stack } from '../../details/Stack';
import { isReport } from '../../net/kept/parts';
import { Toolbar } from '../../panels/parts';
import { goToMoment } from '../../state/actions';
import { scope } from '../../state/selection';
import { fullTrackName } from '../../state/trace';
import { urlSignal } from '../../state/url';
import { zoomTo } from '../../state/view';
import { Answer, Empty } from '../../widgets/Answer';
import { SiteName, withRemark } from '../../widgets/cells';
import { bind, Choice, Link, Select } from '../../widgets/controls';
import { Facts } from '../../widgets/Facts';
import { useChoice, usePages } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import { timeIn } from '../zones/FlameGraph';
import { Flames } from '../zones/FlamePanel';
import type { Direction } from '../zones/tree';
import { type Reason, REASONS, type WaitGroup, type WaitScope } from './api';

type View = 'ranking' | 'flame';
const VIEWS: [View, string][] = [
  ['ranking', 'Ranking'],
  ['flame', 'Flame graph'],
];
const REASON_OPTIONS = [['', 'Any reason'], ...Object.entries(REASONS)] as [Reason | '', string][];

const WAITED = timeIn('Waits');

const view = urlSignal<View>('waits', {
  read: (text) => (text === 'flame' ? 'flame' : 'ranking'),
  write: (chosen) => chosen === 'flame' && chosen,
});
const reason = urlSignal<Reason | ''>('reason', {
  read: (text) => (text && Object.hasOwn(REASONS, text) ? (text as Reason) : ''),
  write: (chosen) => chosen || false,
});
const direction = signal<Direction>('top_down');
const waitScope = computed((): WaitScope => ({
  ...scope.value,
  reason: reason.value || undefined,
}));

function Heading({ children }: { children: ComponentChildren }) {
  return (
    <Toolbar limits="time and thread">
      <Choice label="Show" {...bind(view)} options={VIEWS} />
      {!isReport && <Select label="Blocked on" {...bind(reason)} options={REASON_OPTIONS} />}
      {children}
    </Toolbar>
  );
}

function NoneHere() {
  return (
    <Empty title="No waits within these limits">
      Waits come from context switches, and their stacks from <code>lapse record --sample</code>.
    </Empty>
  );
}

const text = (name: string | null, remark?: string | null | false) =>
  name && <bdi title={name}>{remark ? withRemark(name, remark) : name}</bdi>;
const behind = (group: WaitGroup) => text(group.behind_thread, group.inferred && 'inferred');

const COLUMNS: Column<WaitGroup>[] = [
  column.duration('Waited', (group) => group.total_ns),
  column.count('Waits', (group) => group.count, { width: 60 }),
  column.text('Thread', { width: 70, grow: 1 }, (group) => text(fullTrackName(group.track))),
  column.text('On', { width: 80, grow: 2 }, (group) => text(REASONS[group.reason], group.object)),
  column.text('Behind', { width: 80, grow: 1 }, behind),
  column.text(
    'Zone',
    { width: 70, grow: 1 },
    (group) => group.zone && <SiteName site={group.zone} />,
  ),
  column.text('In', { width: 90, grow: 2 }, (group) => text(group.function, group.place)),
];

function goToLongest({ longest_start_ns: begin, max_ns, track }: WaitGroup): void {
  goToMoment(begin, track);
  zoomTo({ begin, end: begin + max_ns });
}

function Chosen({ group }: { group: WaitGroup }) {
  const longest = <Link onClick={() => goToLongest(group)}>{formatDuration(group.max_ns)}</Link>;
  return (
    <>
      <Facts
        of={[
          ['Longest', longest],
          ['System call', group.call ?? false],
          ['On', text(group.object) ?? false],
          ['Behind', behind(group) ?? false],
        ]}
      />
      {group.stack > 0 && <Stack key={group.stack} id={group.stack} />}
    </>
  );
}

const idOf = (group: WaitGroup) =>
  JSON.stringify([
    fullTrackName(group.track),
    group.reason,
    group.call,
    group.stack,
    group.zone?.id,
    group.behind_thread,
    group.inferred,
  ]);

function Ranking() {
  const asked = usePages('waits', waitScope.value);
  const choice = useChoice(asked, idOf);
  const chosen = choice.row ?? asked.top?.[0];
  const all = asked.data;
  return (
    <>
      <Heading>
        <span class="dim">
          {all && `${plural(all.count, 'wait')}, ${formatDuration(all.total_ns)}`}
        </span>
        {all && all.unseen_count > 0 && (
          <span class="caution" title="Stacks are recorded by lapse record --sample">
            No stack for {formatShare(all.unseen_ns, all.total_ns)} of it
          </span>
        )}
      </Heading>
      <Answer of={asked} empty={<NoneHere />}>
        <div class="columns">
          <div class="column widest">
            <Table
              label="Waits"
              rows={asked.rows}
              columns={COLUMNS}
              isSelected={(group) => chosen !== undefined && idOf(group) === idOf(chosen)}
              onOpen={choice.choose}
            />
          </div>
          <section class="column chosen-wait" aria-label="Chosen waits">
            {chosen && <Chosen group={chosen} />}
          </section>
        </div>
      </Answer>
    </>
  );
}

export function WaitsPanel() {
  if (view.value === 'ranking') return <Ranking />;
  const parts = { direction, Heading, Nothing: NoneHere, measure: WAITED };
  return <Flames route="waits/tree" scope={waitScope.value} {...parts} />;
}
