import { computed } from '@preact/signals';
import type { TraceSummary } from '../api/trace';
import { baseName, formatCount, formatDate, formatDuration } from '../base/format';
import { arrange, arrangement } from '../state/arrangement';
import { dialog } from '../state/dialog';
import { frameSet } from '../state/selection';
import { changeSettings, settings } from '../state/settings';
import { themeName } from '../state/theme';
import { showAll, view } from '../state/view';
import { SearchBox } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { Icon, IconButton } from '../widgets/Icon';

const viewSpan = computed(() => formatDuration(view.value.span));

export const programName = (trace: TraceSummary): string =>
  trace.program || baseName(trace.path) || 'Lapse';

export function toggleTheme(): void {
  changeSettings({ theme: themeName.value === 'dark' ? 'light' : 'dark' });
}

export function toggleDetails(): void {
  changeSettings({ showDetails: !settings.value.showDetails });
}

function Tools() {
  return (
    <div class="buttons">
      <SearchBox
        label="Filter threads"
        value={arrangement.value.filter}
        onChange={(filter) => arrange({ filter })}
      />
      <button class="quiet" onClick={() => (dialog.value = 'search')}>
        <Icon name="search" />
        Find zone <kbd>/</kbd>
      </button>
      <IconButton icon="zoom" label="Show the whole trace" shortcut="0" onClick={showAll} />
      <IconButton
        icon="details"
        label="Details"
        shortcut="I"
        pressed={settings.value.showDetails}
        onClick={toggleDetails}
      />
      <IconButton icon="theme" label="Switch theme" shortcut="T" onClick={toggleTheme} />
      <IconButton icon="settings" label="Settings" onClick={() => (dialog.value = 'settings')} />
      <IconButton icon="help" label="Help" shortcut="?" onClick={() => (dialog.value = 'help')} />
    </div>
  );
}

export function Header({ trace }: { trace: TraceSummary }) {
  const ifKnown = (ns: number | null) => ns !== null && formatDuration(ns);
  return (
    <header class="app-header">
      <img src="icon.svg" alt="Lapse" />
      <h1 title={trace.path}>{programName(trace)}</h1>
      {trace.start_unix_ms !== null && <time class="dim">{formatDate(trace.start_unix_ms)}</time>}
      <Facts
        inline
        of={[
          ['Frames', frameSet.value && formatCount(frameSet.value.count)],
          ['Zones', formatCount(trace.zones)],
          ['Samples', trace.samples > 0 && formatCount(trace.samples)],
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
