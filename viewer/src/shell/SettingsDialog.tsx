import { Slot } from '../plugin/kind';
import { closeDialog } from '../state/overlays';
import { chosenTheme } from '../state/settings';
import { bind, Choice } from '../widgets/controls';
import { Dialog } from '../widgets/Dialog';

const THEMES: [typeof chosenTheme.value, string][] = [
  ['system', 'System'],
  ['light', 'Light'],
  ['dark', 'Dark'],
];

export function SettingsDialog() {
  return (
    <Dialog title="Settings" onClose={closeDialog}>
      <h3>Theme</h3>
      <Choice label="Theme" {...bind(chosenTheme)} options={THEMES} />
      <Slot of="settings" />
      <h3>Timeline</h3>
      <Slot of="timelineSettings" />
    </Dialog>
  );
}
