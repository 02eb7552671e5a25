import { formatDuration } from '../base/format';
import { closeDialog } from '../state/dialog';
import { notify } from '../state/notices';
import { budgets, changeRate, changeSettings, type Settings, settings } from '../state/settings';
import { Check, Choice, TextField } from '../widgets/controls';
import { Dialog } from '../widgets/Dialog';

const THEMES: [Settings['theme'], string][] = [
  ['system', 'System'],
  ['light', 'Light'],
  ['dark', 'Dark'],
];
const BUDGET_NAMES = ['Fast', 'On budget', 'Slow'];

function setRate(index: number, text: string): void {
  const rate = Number(text);
  if (rate >= 1e-3 && rate <= 1e9) changeRate(index, rate);
  else notify(`“${text}” is not a number of frames a second.`, true);
}

export function SettingsDialog() {
  const { theme, rates, showLocks, showFlows } = settings.value;
  return (
    <Dialog title="Settings" onClose={closeDialog}>
      <h3>Theme</h3>
      <Choice
        label="Theme"
        value={theme}
        options={THEMES}
        onChange={(to) => changeSettings({ theme: to })}
      />
      <h3>Frame budgets, in frames a second</h3>
      {rates.map((rate, index) => (
        <label class="beside">
          <span class={`frame-time budget-${index}`}>
            {BUDGET_NAMES[index]}: up to {formatDuration(budgets.value[index] ?? 0)}
          </span>
          <TextField
            label={BUDGET_NAMES[index] ?? ''}
            value={String(rate)}
            onChange={(text) => setRate(index, text)}
          />
        </label>
      ))}
      <span class="frame-time budget-3">Very slow: longer</span>
      <h3>Timeline</h3>
      <Check
        label="Show lock rows"
        value={showLocks}
        onChange={(on) => changeSettings({ showLocks: on })}
      />
      <Check
        label="Show flows"
        value={showFlows}
        onChange={(on) => changeSettings({ showFlows: on })}
      />
    </Dialog>
  );
}
