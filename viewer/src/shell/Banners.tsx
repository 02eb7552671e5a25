/** Trouble that must be in plain sight: lost data, warnings, and a server that has gone. */
import type { TraceSummary } from '../api/trace';
import { plural } from '../base/format';
import { fromKinds, panel, Slot } from '../plugin/kind';
import { serverFailure } from '../state/trace';
import { allWarnings, moreWarnings } from '../state/warnings';
import { Link } from '../widgets/controls';
import { Icon } from '../widgets/Icon';

export function Banners({ trace }: { trace: TraceSummary }) {
  const warnings = allWarnings.value;
  const lost = fromKinds((kind) => kind.losses?.(trace))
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
          <Slot of="warningLinks" warnings={warnings} />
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
