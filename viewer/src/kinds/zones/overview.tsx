/** The heaviest and the unfinished zones of a scope, for the details. */
import type { Scope } from '../../api/common';
import { formatCount, formatDuration, formatShare } from '../../base/format';
import { ListItem, Section } from '../../details/parts';
import { Answer } from '../../widgets/Answer';
import { SiteName } from '../../widgets/cells';
import { mostOf, useQuery } from '../../widgets/queries';
import { insteadOfZones } from './parts';
import { findSite, hasUnfinishedZones, hasZones, pointingAt, zonesOf } from './state';

const MOST_UNFINISHED = 5;

export function TopZones({ scope }: { scope: Scope }) {
  return (
    <Section title="Most self time, all threads">
      <Answer
        of={useQuery('self_times', { ...scope, limit: 10 })}
        empty={<p class="dim">No zone lies within this time.</p>}
      >
        {({ rows, self_ns: all }) =>
          rows.map(({ site, self_ns: self }) => (
            <ListItem
              share={self / all}
              values={[formatDuration(self), formatShare(self, all)]}
              onPoint={pointingAt(zonesOf(site))}
              onOpen={() => findSite(site)}
            >
              <SiteName site={site} />
            </ListItem>
          ))
        }
      </Answer>
    </Section>
  );
}

/** Where a program hung, or what it was doing when it ended. */
function UnfinishedZones({ scope }: { scope: Scope }) {
  const query = { ...scope, ...mostOf('unfinished', MOST_UNFINISHED + 1) } as const;
  const rows = useQuery('statistics', query).data?.rows.filter((row) => row.unfinished > 0) ?? [];
  if (rows.length === 0) return null;
  return (
    <Section title="Unfinished zones">
      {rows.slice(0, MOST_UNFINISHED).map(({ site, unfinished }) => (
        <ListItem values={[formatCount(unfinished)]} onOpen={() => findSite(site)}>
          <SiteName site={site} />
        </ListItem>
      ))}
      {rows.length > MOST_UNFINISHED && <p class="dim">Statistics lists the others.</p>}
    </Section>
  );
}

export function ZonesOverview({ scope }: { scope: Scope }) {
  return (
    <>
      {(hasZones.value || !insteadOfZones()) && <TopZones scope={scope} />}
      {hasUnfinishedZones.value && <UnfinishedZones scope={scope} />}
    </>
  );
}
