/** The panels below the timeline, one at a time. One that is left is only hidden, and loses nothing. */
import type { ComponentChild } from 'preact';
import { useRef } from 'preact/hooks';
import { panel, type PanelName, PANELS } from '../state/selection';
import { changeSettings, settings } from '../state/settings';
import { IconButton } from '../widgets/Icon';
import { Splitter } from '../widgets/Splitter';
import { Shown } from '../widgets/use-query';
import { BookmarksPanel } from './BookmarksPanel';
import { CallTreePanel } from './CallTreePanel';
import { ComparePanel } from './ComparePanel';
import { FindPanel } from './FindPanel';
import { FlamePanel } from './FlamePanel';
import { FramesPanel } from './FramesPanel';
import { ImbalancePanel } from './ImbalancePanel';
import { InfoPanel } from './InfoPanel';
import { LocksPanel } from './LocksPanel';
import { MemoryPanel } from './MemoryPanel';
import { MessagesPanel } from './MessagesPanel';
import { SamplesPanel } from './SamplesPanel';
import { SitesPanel } from './SitesPanel';
import { SqlPanel } from './SqlPanel';
import { StatisticsPanel } from './StatisticsPanel';

const CONTENTS: Record<PanelName, ComponentChild> = {
  statistics: <StatisticsPanel />,
  tree: <CallTreePanel />,
  flame: <FlamePanel />,
  samples: <SamplesPanel />,
  find: <FindPanel />,
  frames: <FramesPanel />,
  messages: <MessagesPanel />,
  locks: <LocksPanel />,
  memory: <MemoryPanel />,
  imbalance: <ImbalancePanel />,
  sites: <SitesPanel />,
  compare: <ComparePanel />,
  sql: <SqlPanel />,
  bookmarks: <BookmarksPanel />,
  info: <InfoPanel />,
};

const NAMES = Object.keys(PANELS) as PanelName[];

let lastOpen: PanelName = 'statistics';

export function toggleDock(): void {
  lastOpen = panel.value ?? lastOpen;
  panel.value = panel.value ? null : lastOpen;
}

function onTabKey(event: KeyboardEvent, index: number): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const next = step && NAMES.at((index + step) % NAMES.length);
  if (!next) return;
  event.preventDefault();
  panel.value = next;
  document.getElementById(`tab-${next}`)?.focus();
}

export function Dock() {
  const [open, { dockHeight }] = [panel.value, settings.value];
  const opened = useRef(new Set<PanelName>()).current;
  if (open) opened.add(open);
  return (
    <section
      class={open ? 'dock open' : 'dock'}
      style={{ height: open && dockHeight ? `${dockHeight}px` : '' }}
    >
      {open && (
        <Splitter
          label="Height of the panels"
          orientation="horizontal"
          onResize={(height) => changeSettings({ dockHeight: height })}
        />
      )}
      <div class="tabs">
        <div role="tablist" aria-label="Panels">
          {NAMES.map((name, index) => (
            <button
              id={`tab-${name}`}
              role="tab"
              aria-selected={name === open}
              tabIndex={name === (open ?? lastOpen) ? 0 : -1}
              onClick={() => (panel.value = name)}
              onKeyDown={(event) => onTabKey(event, index)}
            >
              {PANELS[name]}
            </button>
          ))}
        </div>
        <IconButton
          icon={open ? 'down' : 'up'}
          label={open ? 'Hide the panels' : 'Show the panels'}
          shortcut="P"
          onClick={toggleDock}
        />
      </div>
      {[...opened].map((name) => (
        <div
          key={name}
          class="panel"
          role="tabpanel"
          aria-labelledby={`tab-${name}`}
          hidden={name !== open}
        >
          <Shown.Provider value={name === open}>{CONTENTS[name]}</Shown.Provider>
        </div>
      ))}
    </section>
  );
}
