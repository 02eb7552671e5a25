import { closeDialog } from '../state/dialog';
import { LOCK_STATES } from '../timeline/paint-events';
import { Dialog } from '../widgets/Dialog';
import { SHORTCUTS } from './keys';

const KEY_NAMES: Record<string, string | undefined> = {
  arrowup: '↑',
  arrowdown: '↓',
  arrowleft: '←',
  arrowright: '→',
  escape: 'Esc',
  ' ': 'Space',
};

const KEYS = [
  { keys: ['w', 's'], does: 'Zoom in and out' },
  { keys: ['a', 'd'], does: 'Pan left and right' },
  ...SHORTCUTS,
];

const POINTER = {
  Timeline: [
    ['Wheel, pinch', 'Zoom about the pointer'],
    ['Drag', 'Pan and scroll'],
    ['Shift + wheel', 'Scroll the rows'],
    ['Shift + drag', 'Select a range; or drag the ruler'],
    ['Double-click', 'Zoom to a zone, band or frame'],
    ['Drag a name', 'Move its row; or Alt + ↑ ↓'],
  ],
  'Frame bar': [
    ['Click, drag', 'Go to a frame, or to several'],
    ['Wheel', 'Zoom the bar'],
    ['Shift + drag', 'Pan the bar'],
  ],
};

export function HelpDialog() {
  return (
    <Dialog title="Keys and gestures" onClose={closeDialog}>
      <div class="help">
        <div>
          <h3>Keys</h3>
          {KEYS.map(({ keys, does }) => (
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
          {Object.entries(POINTER).map(([title, gestures]) => (
            <>
              <h3>{title}</h3>
              {gestures.map(([gesture, does]) => (
                <p>
                  <span class="dim">{gesture}</span>
                  {does}
                </p>
              ))}
            </>
          ))}
          <h3>Lock rows</h3>
          {LOCK_STATES.map((state, index) => (
            <p>
              <span class={`key-lock-${index}`} />
              {state}
            </p>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
