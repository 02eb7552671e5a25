/** Trouble that must be in plain sight: lost data, warnings, and a server that has gone. */
import { useState } from 'preact/hooks';
import type { TraceSummary } from '../api/trace';
import { plural } from '../base/format';
import { panel } from '../plugin/kind';
import { goToCrash } from '../state/actions';
import { serverFailure } from '../state/trace';
import { allWarnings, moreWarnings } from '../state/warnings';
import { Link } from '../widgets/controls';
import { Icon } from '../widgets/Icon';
import { useQuery } from '../widgets/queries';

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

export function Banners({ trace }: { trace: TraceSummary }) {
  const { lost_zones: zones, lost_events: events } = trace;
  const warnings = allWarnings.value;
  const lost = [zones > 0 && plural(zones, 'zone'), events > 0 && plural(events, 'event')]
    .filter(Boolean)
    .join(' and ');
  const first = warnings[0]?.text;
  return (
    <>
      {serverFailure.value && (
        <div class="banner danger" role="alert">
          <Icon name="warning" />
          {serverFailure.value.text} What is on screen stays; check the terminal where it runs.
        </div>
      )}
      {(lost || first) && (
        <div class="banner" role="note" aria-label="Trouble with the trace">
          <Icon name="warning" />
          {lost && <strong>{lost} lost.</strong>}
          <span class="banner-text" title={first}>
            {first}
          </span>
          {warnings.some(({ kind }) => kind === 'crash') && <CrashLink />}
          {warnings.length > 0 && (
            <Link onClick={() => (panel.value = 'info')}>
              Show {plural(warnings.length + moreWarnings.value, 'warning')}
            </Link>
          )}
        </div>
      )}
    </>
  );
}
