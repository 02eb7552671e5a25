/** What happened to the recording, on the row of a track or on all rows of a process. */
import type { Id } from '../../api/common';
import { formatCount, formatDuration, formatTime } from '../../base/format';
import type { Hit, Row } from '../../plugin/kind';
import { goToStack } from '../../state/actions';
import { tilesOf } from '../../tiles/cache';
import type { Scene } from '../../tiles/scene';
import { Facts } from '../../widgets/Facts';
import type { Pen } from '../../widgets/pen';
import { StackExcerpt } from '../../widgets/StackExcerpt';
import type { Crash, StateItem } from './api';

/** The colour, the tag with # for the amount, and the tooltip's title. */
const STATES = {
  suspended: ['dim', 'Suspended', 'Recording was suspended'],
  gap: ['danger', '# lost', 'Data was lost: the pool was full'],
  stall: ['warning', 'Stalled', 'The thread waited for room in the pool'],
  missing: [
    'danger',
    'Not in the file',
    'The file was cut short: this row has no data from here on',
  ],
  attach: ['dim', 'Attached', 'The recording attached here'],
  exit: ['dim', 'Ended', 'Ended'],
  crash: ['danger', 'Crashed, signal #', 'Crashed'],
} as const;

const stateTiles = tilesOf('timeline/states');

export function goToCrash({ time, track, signal, open_zones: open, stack }: Crash): void {
  goToStack(time, track, {
    title: 'Crash',
    facts: [
      ['Signal', String(signal)],
      ['Open zones', open],
    ],
    stack,
  });
}

/** Of the row's own track, or of its process. */
export function paintStates(pen: Pen, scene: Scene, row: Row, id: Id, named: boolean): void {
  const [top, bottom] = [row.top, row.top + row.height - 1];
  scene.drawRow(pen, stateTiles, id, (states, from, to) => {
    for (const [begin, end, kind, amount] of states) {
      if (end < from || begin > to) continue;
      const [left, right] = [scene.x(begin), scene.x(end)];
      const name = (color: string, text: string, x: number, limit = Infinity) => {
        if (named && Math.min(limit, pen.width + 200) - x > pen.measure(text) + 6)
          pen.tag(color, pen.palette.canvas, text, x, top + 11);
      };
      const [tone, tag] = STATES[kind];
      const [color, text] = [pen.palette[tone], tag.replace('#', () => formatCount(amount))];
      if (kind === 'attach' || kind === 'exit' || kind === 'crash') {
        pen.box(color, left, top + 1, left + (kind === 'crash' ? 2 : 1), bottom);
        const width = pen.measure(text);
        if (left + width + 12 < pen.width) name(color, text, left + 7);
        else if (kind === 'crash') name(color, text, left - width - 6);
        continue;
      }
      // Stalls come by the thousand and lose nothing, so they must not hide the zones.
      if (kind === 'stall') pen.box(color, left, top, right, top + 2);
      else if (right - left < 4) pen.box(color, left, top, right, bottom);
      if (right - left < 4) continue;
      pen.translucent(0.12, () => pen.box(color, left, top, right, bottom));
      if (kind !== 'stall') pen.translucent(0.3, () => pen.hatch(color, left, top, right, bottom));
      name(color, text, Math.max(left, 0) + 8, right);
    }
  });
}

function StateCard({ item }: { item: StateItem }) {
  const [begin, end, kind, amount, text, stack] = item;
  return (
    <>
      <h3>{STATES[kind][2]}</h3>
      <Facts
        of={[
          ['At', formatTime(begin)],
          ['Time', end > begin && formatDuration(end - begin)],
          ['Zones and events lost', kind === 'gap' && formatCount(amount)],
          ['Signal', kind === 'crash' && amount],
          ['Open zones', text],
        ]}
      />
      <StackExcerpt stack={stack ?? 0} />
    </>
  );
}

/** Of a state and what else is at `x`, the one that the pointer means. */
export function hitState(scene: Scene, row: Row, x: number, other?: Hit): Hit | undefined {
  const of = (id: Id) => scene.dataAt(stateTiles, id, scene.time(x)) ?? [];
  const states = [...of(row.owner), ...of(row.id)];
  const crashes = states.filter((state) => state[2] === 'crash');
  const item = scene.nearest([...states, ...crashes], x, ([begin, end]) => [begin, end]);
  if (!item) return other;
  const [begin, end, kind, signal, open_zones, stack = 0] = item;
  const hit = { begin, end, card: <StateCard item={item} /> };
  if (kind !== 'crash') return kind === 'missing' && other?.holds ? hit : (other ?? hit);
  const track = of(row.id).includes(item) ? row.id : row.owner;
  return { ...hit, select: () => goToCrash({ time: begin, track, signal, open_zones, stack }) };
}
