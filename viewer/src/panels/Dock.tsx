/** The panels below the timeline, one at a time. One that is left is only hidden, and loses nothing. */
import { computed } from '@preact/signals';
import { useRef } from 'preact/hooks';
import { panel, panels } from '../plugin/kind';
import { dockHeight } from '../state/settings';
import { IconButton } from '../widgets/Icon';
import { Shown } from '../widgets/queries';
import { Splitter } from '../widgets/Splitter';

/** Made once, so that a change of the dock does not render them again. */
const views = computed(() => new Map(panels.value.map(({ name, View }) => [name, <View />])));

let lastOpen: string | undefined;

const nextToOpen = () => lastOpen ?? panels.value[0]?.name ?? null;

export function toggleDock(): void {
  lastOpen = panel.value ?? lastOpen;
  panel.value = panel.value ? null : nextToOpen();
}

function onTabKey(event: KeyboardEvent, index: number): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const next = step && panels.value.at((index + step) % panels.value.length)?.name;
  if (!next) return;
  event.preventDefault();
  panel.value = next;
  document.getElementById(`tab-${next}`)?.focus();
}

export function Dock() {
  const [open, height] = [panel.value, dockHeight.value];
  const opened = useRef(new Set<string>()).current;
  if (open) opened.add(open);
  return (
    <section
      class={open ? 'dock open' : 'dock'}
      style={{ height: open && height ? `${height}px` : '' }}
    >
      {open && <Splitter label="Height of the panels" orientation="horizontal" size={dockHeight} />}
      <div class="tabs">
        <div role="tablist" aria-label="Panels">
          {panels.value.map(({ name, title }, index) => (
            <button
              id={`tab-${name}`}
              role="tab"
              aria-selected={name === open}
              tabIndex={name === (open ?? nextToOpen()) ? 0 : -1}
              onClick={() => (panel.value = name)}
              onKeyDown={(event) => onTabKey(event, index)}
            >
              {title}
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
          <Shown.Provider value={name === open}>{views.value.get(name)}</Shown.Provider>
        </div>
      ))}
    </section>
  );
}
