/**
 * The viewer draws and asks; all that is known of the trace comes from `lapse view`. A folder uses
 * only those before it in LAYERS of eslint.config.js. plugin/kind.tsx is how kinds of event join in.
 */
import { effect } from '@preact/signals';
import { render } from 'preact';
import { compare } from './compare';
import { KINDS } from './kinds';
import { unpackReplies } from './net/kept';
import { isReport } from './net/kept/parts';
import { general } from './panels';
import { type Kind, kinds } from './plugin/kind';
import { asReport } from './report';
import { exporting } from './report/exporting';
import { App } from './shell/App';
import { programName } from './shell/Header';
import { syncWithUrl } from './shell/history';
import { listenToKeys } from './shell/keys';
import { watchBookmarks } from './state/bookmarks';
import { settings } from './state/settings';
import { palette } from './state/theme';
import { summary, watchTrace } from './state/trace';

// Working out the palette is what puts the theme on the page.
palette.subscribe(() => undefined);
effect(() => {
  if (summary.value) document.title = `${programName(summary.value)} – Lapse`;
});

function start(all: Kind[]): void {
  kinds.value = all;
  syncWithUrl();
  listenToKeys();
  document.getElementById('unopened')?.remove();
  render(<App />, document.body);
  void watchBookmarks();
  void settings.load().then(watchTrace);
}

const shared = [...KINDS, compare, general];
if (isReport) void unpackReplies().then(() => start(asReport(shared)));
else start([...shared, exporting]);
