/** Messages and instants: marks along the top of their track. */
import { formatCount, formatDifference, formatTime } from '../../base/format';
import { ListItem, Section } from '../../details/parts';
import { type Hit, type Kind, panel, type TrackRow } from '../../plugin/kind';
import { tilesOf } from '../../tiles/cache';
import { momentRange, momentsWithin, type Scene } from '../../tiles/scene';
import { Facts } from '../../widgets/Facts';
import type { Point } from '../../widgets/gestures';
import type { Pen } from '../../widgets/pen';
import { useQuery } from '../../widgets/queries';
import { StackExcerpt } from '../../widgets/StackExcerpt';
import type { ZoneDetails } from '../zones/api';
import { type MarkItem, severityName } from './api';
import { goToMessage, MessagesPanel } from './MessagesPanel';
import './style.css';

const HEIGHT = 11;
const WARNING = 3;
const MOST_INSIDE = 20;

const markTiles = tilesOf('timeline/marks');

function markColor(pen: Pen, [, , severity, color]: MarkItem): string {
  if (color) return pen.palette.ink(color);
  const { danger, warning, accent, dim } = pen.palette;
  return severity > WARNING ? danger : severity === WARNING ? warning : severity < 0 ? accent : dim;
}

/**
 * A triangle for a message and a diamond for an instant, with a bar above for several. In a crowd
 * only warnings and worse keep their shape.
 */
function paint(pen: Pen, scene: Scene, row: TrackRow): void {
  const [top, bottom] = [row.top + 3, row.top + HEIGHT - 1];
  scene.drawRow(pen, markTiles, row.id, (marks, from, to) => {
    const shown = momentsWithin(marks, from, to);
    const crowded = shown.length * 14 > scene.x(to) - scene.x(from);
    for (const mark of shown) {
      const [time, count, severity] = mark;
      const [x, color] = [Math.round(scene.x(time)) + 0.5, markColor(pen, mark)];
      if (crowded && severity < WARNING) {
        pen.vertical(color, x - 0.5, top + 3, bottom - 1);
        continue;
      }
      const shoulder = severity < 0 ? (top + bottom) / 2 : top;
      pen.polygon(color, [
        [x - 4, shoulder],
        [x, top],
        [x + 4, shoulder],
        [x, bottom],
      ]);
      if (count > 1) pen.horizontal(color, top - 2, x - 4, x + 4);
    }
  });
}

function MarkCard({ item }: { item: MarkItem }) {
  const [time, count, severity, , text, stack] = item;
  return (
    <>
      <h3>{text}</h3>
      <Facts
        of={[
          ['Kind', severityName(severity)],
          ['At', formatTime(time)],
          ['Nearby', count > 1 && `${formatCount(count - 1)} more`],
        ]}
      />
      <StackExcerpt stack={stack ?? 0} />
    </>
  );
}

function hit(scene: Scene, row: TrackRow, { x }: Point): Hit | undefined {
  const item = scene.momentAt(markTiles, row.id, x);
  if (!item) return undefined;
  const [time, , severity, , text, stack = 0] = item;
  const select = () => {
    goToMessage({ time, track: row.id, text, stack });
    if (severity >= 0) panel.value = 'messages';
  };
  return { ...momentRange(time), card: <MarkCard item={item} />, select };
}

function MessagesInside({ zone: { track, begin, end } }: { zone: ZoneDetails }) {
  const asked = useQuery('messages', {
    track,
    from: begin,
    to: end,
    offset: 0,
    limit: MOST_INSIDE,
  });
  if (!asked.data?.total) return null;
  const { rows, total } = asked.data;
  return (
    <Section title="Messages">
      {rows.map(({ time, text, severity, stack }) => (
        <ListItem
          values={[formatDifference(time - begin)]}
          onOpen={() => goToMessage({ time, track, text, stack })}
        >
          <bdi class={`severity-${severityName(severity)}`} title={text}>
            {text}
          </bdi>
        </ListItem>
      ))}
      {total > rows.length && <p class="dim">And {formatCount(total - rows.length)} more.</p>}
    </Section>
  );
}

export const messages: Kind = {
  panels: [{ order: 70, name: 'messages', title: 'Messages', View: MessagesPanel }],
  slots: { belowZoneStack: MessagesInside },
  strips: [{ place: 'top', has: (track) => track.marks > 0, height: () => HEIGHT, paint, hit }],
  counts: { order: 40, facts: (counts) => [['Messages', formatCount(counts.messages)]] },
};
