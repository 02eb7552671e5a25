/** The sites with the most self time in a scope. */
import type { Scope } from '../api/common';
import { formatDuration, formatShare } from '../base/format';
import { findSite } from '../state/actions';
import { zonesOf } from '../state/selection';
import { Answer } from '../widgets/Answer';
import { SiteName } from '../widgets/cells';
import { useQuery } from '../widgets/use-query';
import { Line, Section } from './parts';

export function TopZones({ scope }: { scope: Scope }) {
  const query = { ...scope, sort: 'self_ns', descending: true, offset: 0, limit: 10 } as const;
  return (
    <Section title="Most self time">
      <Answer of={useQuery('statistics', query)}>
        {({ rows, self_ns: all }) =>
          rows.length === 0 ? (
            <p class="dim">No finished zone lies within this time.</p>
          ) : (
            rows.map(({ site, self_ns: self }) => (
              <Line
                share={self / all}
                values={[formatDuration(self), formatShare(self, all)]}
                points={zonesOf(site)}
                onOpen={() => findSite(site)}
              >
                <SiteName site={site} />
              </Line>
            ))
          )
        }
      </Answer>
    </Section>
  );
}
