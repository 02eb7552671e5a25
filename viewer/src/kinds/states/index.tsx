/** States: what befell a track or a process, such as a suspension, a gap or a crash. */
import { useState } from 'preact/hooks';
import { countIfAny, plural } from '../../base/format';
import type { Kind } from '../../plugin/kind';
import { Link } from '../../widgets/controls';
import { useQuery } from '../../widgets/queries';
import { goToCrash, hitState, paintStates } from './timeline';

/** In a job, several ranks may have crashed. Each click then leads to the next. */
function CrashLink() {
  const [offset, setOffset] = useState(0);
  const { rows: [crash] = [], total = 0 } = useQuery('crashes', { offset, limit: 1 }).data ?? {};
  if (!crash) return null;
  const show = () => {
    goToCrash(crash);
    setOffset((offset + 1) % total);
  };
  return (
    <Link onClick={show}>
      {total > 1 ? `Show crash ${offset + 1} of ${total}` : 'Show the crash'}
    </Link>
  );
}

export const states: Kind = {
  slots: {
    warningLinks: ({ warnings }) => warnings.some(({ kind }) => kind === 'crash') && <CrashLink />,
  },
  paintOverRow(pen, scene, row, isFirst) {
    const id = row.type === 'own' ? (row.source.shows ?? row.id) : row.id;
    if (row.type !== 'heading') paintStates(pen, scene, row, id, true);
    paintStates(pen, scene, row, row.process, isFirst);
  },
  hitOverRow: hitState,
  losses: ({ lost_zones: zones, lost_events: events }) => [
    zones > 0 && plural(zones, 'zone'),
    events > 0 && plural(events, 'event'),
  ],
  counts: {
    order: 20,
    facts: (counts) => [
      ['Lost zones', countIfAny(counts.lost_zones)],
      ['Lost events', countIfAny(counts.lost_events)],
    ],
  },
};
