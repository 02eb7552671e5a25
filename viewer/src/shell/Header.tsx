import { computed } from '@preact/signals';
import type { TraceSummary } from '../api/trace';
import { baseName, formatDate, formatDuration } from '../base/format';
import { kinds, Slot } from '../plugin/kind';
import { arrangement } from '../state/arrangement';
import { dialog } from '../state/overlays';
import { showDetails, toggleDetails } from '../state/settings';
import { toggleTheme } from '../state/theme';
import { showAll, view } from '../state/view';
import { bind, SearchBox } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { IconButton } from '../widgets/Icon';
import { showHelp } from './keys';
import { SettingsDialog } from './SettingsDialog';

const ICON = document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href;

const viewSpan = computed(() => formatDuration(view.value.span));

export const programName = (trace: TraceSummary): string =>
  trace.program || baseName(trace.path) || 'Lapse';

function Tools() {
  return (
    <div class="buttons">
      <SearchBox label="Filter threads" {...bind(arrangement.filter)} />
      <Slot of="tools" />
      <IconButton icon="zoom" label="Show the whole trace" shortcut="0" onClick={showAll} />
      <IconButton
        icon="details"
        label="Details"
        shortcut="I"
        pressed={showDetails.value}
        onClick={toggleDetails}
      />
      <IconButton icon="theme" label="Switch theme" shortcut="T" onClick={toggleTheme} />
      <IconButton
        icon="settings"
        label="Settings"
        onClick={() => (dialog.value = <SettingsDialog />)}
      />
      <IconButton icon="help" label="Help" shortcut="?" onClick={showHelp} />
    </div>
  );
}

export function Header({ trace }: { trace: TraceSummary }) {
  const ifKnown = (ns: number | null) => ns !== null && formatDuration(ns);
  return (
    <header class="app-header">
      <img src={ICON} alt="Lapse" />
      <h1 title={trace.path}>{programName(trace)}</h1>
      {trace.start_unix_ms !== null && <time class="dim">{formatDate(trace.start_unix_ms)}</time>}
      <Facts
        inline
        of={[
          ...kinds.value.flatMap((kind) => kind.headerFacts?.(trace) ?? []),
          ['Trace', formatDuration(trace.end)],
          ['View', <span class="view-span">{viewSpan}</span>],
          ['Timer', ifKnown(trace.timer_resolution_ns)],
          ['Zone cost', ifKnown(trace.zone_cost_ns)],
        ]}
      />
      <Tools />
    </header>
  );
}
