/**
 * The viewer draws and asks; all that is known of the trace comes from `lapse view`. Folders use only
 * those before them: api, base, net, state, widgets, framebar, timeline, details, panels, shell.
 */
import { effect } from '@preact/signals';
import { render } from 'preact';
import { App } from './shell/App';
import { programName } from './shell/Header';
import { listenToKeys } from './shell/keys';
import { watchBookmarks } from './state/bookmarks';
import { syncWithUrl } from './state/history';
import { settings } from './state/settings';
import { palette } from './state/theme';
import { summary, watchTrace } from './state/trace';
import './styles/theme.css';
import './styles/base.css';
import './styles/widgets.css';
import './styles/shell.css';
import './styles/live.css';
import './styles/timeline.css';
import './styles/panels.css';
import './styles/sampling.css';

// Working out the palette is what puts the theme on the page.
palette.subscribe(() => undefined);
effect(() => {
  if (summary.value) document.title = `${programName(summary.value)} – Lapse`;
});

syncWithUrl();
listenToKeys();
render(<App />, document.body);
void watchBookmarks();
void settings.load().then(watchTrace);
