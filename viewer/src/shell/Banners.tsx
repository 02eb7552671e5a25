/** Trouble that must be in plain sight: lost data, warnings, and a server that has gone. */
import type { TraceSummary } from '../api/trace';
import { plural } from '../base/format';
import { panel } from '../state/selection';
import { serverFailure } from '../state/trace';
import { allWarnings } from '../state/warnings';
import { Icon } from '../widgets/Icon';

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
          <span class="banner-text">{first}</span>
          {warnings.length > 0 && (
            <button class="link" onClick={() => (panel.value = 'info')}>
              Show {plural(warnings.length, 'warning')}
            </button>
          )}
        </div>
      )}
    </>
  );
}
