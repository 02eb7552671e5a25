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
  return (
    <Section title="Most self time, all threads">
      <Answer of={useQuery('self_times', { ...scope, limit: 10 })}>
        {({ rows, self_ns: all }) =>
          rows.length === 0 ? (
            <p class="dim">No zone lies within this time.</p>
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
