import { type Shortcut, Slot } from '../plugin/kind';
import { closeDialog } from '../state/overlays';
import { Dialog } from '../widgets/Dialog';
import { Legend } from '../widgets/Facts';

const KEY_NAMES: Record<string, string | undefined> = {
  arrowup: '↑',
  arrowdown: '↓',
  arrowleft: '←',
  arrowright: '→',
  escape: 'Esc',
  ' ': 'Space',
};

const HELD_KEYS = [
  { keys: ['w', 's'], does: 'Zoom in and out' },
  { keys: ['a', 'd'], does: 'Pan left and right' },
];

const POINTER: [string, string][] = [
  ['Wheel, pinch', 'Zoom about the pointer'],
  ['Drag', 'Pan and scroll'],
  ['Shift + wheel', 'Scroll the rows'],
  ['Shift + drag', 'Select a range; or drag the ruler'],
  ['Double-click', 'Zoom to a zone, band or frame'],
  ['Drag a name', 'Move its row; or Alt + ↑ ↓'],
];

export function HelpDialog({ shortcuts }: { shortcuts: Shortcut[] }) {
  return (
    <Dialog title="Keys and gestures" onClose={closeDialog}>
      <div class="help">
        <div>
          <h3>Keys</h3>
          {[...HELD_KEYS, ...shortcuts].map(({ keys, does }) => (
            <p>
              <span>
                {keys.map((key) => (
                  <kbd>{KEY_NAMES[key] ?? key.toUpperCase()}</kbd>
                ))}
              </span>
              {does}
            </p>
          ))}
        </div>
        <div>
          <Legend title="Timeline" of={POINTER} />
          <Slot of="help" />
        </div>
      </div>
    </Dialog>
  );
}
