/** Zones: timed, nested stretches of code. The other kinds may build on this one. */
import { countIfAny, formatCount } from '../../base/format';
import { quickRoutes } from '../../net/client';
import { isReport } from '../../net/kept/parts';
import type { Kind } from '../../plugin/kind';
import { afterSteps, selectRange } from '../../state/actions';
import { attempt } from '../../state/overlays';
import { currentRange, rangeNumber, selectedSpan } from '../../state/selection';
import { pan } from '../../state/view';
import { panes } from '../../timeline/rows';
import { Icon } from '../../widgets/Icon';
import { CallTreePanel } from './CallTreePanel';
import { FindPanel, openSearch } from './FindPanel';
import { FlamePanel } from './FlamePanel';
import { OpenZonesBanner } from './OpenZones';
import { ZonesOverview } from './overview';
import { paintZones } from './paint';
import { SitesPanel } from './SitesPanel';
import { searchedSite, stepZone } from './state';
import { StatisticsPanel } from './StatisticsPanel';
import { FineMarksKey, hitZone } from './timeline';
import { ZoneView } from './ZoneView';
import './style.css';

quickRoutes.add('timeline/zones').add('zone');

function upOrDown(which: number): void {
  if (selectedSpan.value) attempt(stepZone(which ? 'child' : 'parent'));
  else panes.scrolling.scrollBy(which ? 60 : -60);
}

function leftOrRight(which: number): void {
  if (selectedSpan.value) attempt(stepZone(which ? 'next' : 'previous'));
  else pan(which ? 0.1 : -0.1);
}

function selectTime(): void {
  if (selectedSpan.value) selectRange(selectedSpan.value);
  else selectRange(currentRange.value, rangeNumber.value);
}

export const zones: Kind = {
  panels: [
    { order: 10, name: 'statistics', title: 'Statistics', View: StatisticsPanel },
    { order: 20, name: 'tree', title: 'Call tree', View: CallTreePanel },
    { order: 30, name: 'flame', title: 'Flame graph', View: FlamePanel },
    { order: 50, name: 'find', title: 'Find zone', View: FindPanel },
    { order: 110, name: 'sites', title: 'Sites', View: SitesPanel },
  ],
  shortcuts: [
    { order: 40, keys: ['arrowup', 'arrowdown'], does: 'Parent and first child', run: upOrDown },
    {
      order: 40,
      keys: ['arrowleft', 'arrowright'],
      does: 'Previous and next of its kind',
      run: leftOrRight,
    },
    { order: 40, keys: ['r'], does: "Select the zone's time", run: afterSteps(selectTime) },
    ...(isReport ? [] : [{ order: 60, keys: ['/'], does: 'Find a zone', run: openSearch }]),
  ],
  slots: {
    tools: () =>
      !isReport && (
        <button class="quiet" onClick={openSearch}>
          <Icon name="search" />
          Find zone <kbd>/</kbd>
        </button>
      ),
    liveBanners: OpenZonesBanner,
    timelineNotes: FineMarksKey,
    overview: ZonesOverview,
  },
  strips: [{ place: 'levels', has: ({ rows }) => rows > 0, paint: paintZones, hit: hitZone }],
  details: () => selectedSpan.value && <ZoneView place={selectedSpan.value} />,
  deselect: () => (searchedSite.value = 0),
  headerFacts: (trace) => [['Zones', formatCount(trace.zones)]],
  counts: {
    order: 10,
    facts: (counts) => [
      ['Zones', formatCount(counts.zones)],
      ['Unfinished zones', countIfAny(counts.unfinished_zones)],
    ],
  },
};
