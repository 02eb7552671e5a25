/** Saving a live trace or a flight snapshot, starting again, and setting parameters. */
import { useState } from 'preact/hooks';
import type { Parameter } from '../api/live';
import { formatBytes, formatDate } from '../base/format';
import { describeError, post, RequestError } from '../net/client';
import { closeDialog, dialog } from '../state/dialog';
import { attempt, notify } from '../state/notices';
import { summary } from '../state/trace';
import { Check, TextField } from '../widgets/controls';
import { Dialog } from '../widgets/Dialog';

const FILE_EXISTS = 412;

function suggestedName(suffix: string): string {
  const program = (summary.peek()?.program || 'trace').replace(/[^\w.-]+/g, '_');
  return `${program}-${formatDate(Date.now()).replace(' ', '-').replace(':', '')}${suffix}.lapse`;
}

export function SaveDialog({ snapshot }: { snapshot: boolean }) {
  const [path, setPath] = useState(() => suggestedName(snapshot ? '-snapshot' : ''));
  const [failure, setFailure] = useState<{ text: string; exists: boolean } | null>(null);
  const [saving, setSaving] = useState(false);

  async function save(overwrite: boolean): Promise<void> {
    setSaving(true);
    try {
      const saved = await post(snapshot ? 'live/snapshot' : 'live/save', { path, overwrite });
      notify(`Saved ${formatBytes(saved.bytes)} to ${saved.path}`);
      closeDialog();
    } catch (error) {
      setFailure({
        text: describeError(error),
        exists: error instanceof RequestError && error.status === FILE_EXISTS,
      });
      setSaving(false);
    }
  }

  return (
    <Dialog title={snapshot ? 'Save a flight snapshot' : 'Save the trace'} onClose={closeDialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void save(false);
        }}
      >
        <label class="stacked">
          File, on the machine where lapse view runs
          <input
            type="text"
            required
            spellcheck={false}
            value={path}
            onInput={(event) => {
              setPath(event.currentTarget.value);
              setFailure(null);
            }}
          />
        </label>
        {failure && (
          <p class="caution" role="alert">
            {failure.text}
          </p>
        )}
        <div class="buttons">
          <span class="spacer" />
          {failure?.exists && (
            <button type="button" disabled={saving} onClick={() => void save(true)}>
              Replace it
            </button>
          )}
          <button class="primary" disabled={saving}>
            {saving ? 'Saving…' : 'Save'}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function RestartDialog() {
  const restart = () => {
    closeDialog();
    attempt(post('live/start', {}));
  };
  return (
    <Dialog title="Start again" onClose={closeDialog}>
      <p>
        A new recording of <code>{summary.value?.live?.target}</code> takes the place of this one.
      </p>
      <p>What you have not saved is lost.</p>
      <div class="buttons">
        <span class="spacer" />
        <button onClick={() => (dialog.value = 'save')}>Save first</button>
        <button class="primary" onClick={restart}>
          Start
        </button>
      </div>
    </Dialog>
  );
}

function ParameterInput({ name, type, value }: Parameter) {
  const set = (to: string) => attempt(post('live/parameter', { name, value: to.trim() }));
  if (type === 'bool')
    return <Check label={name} value={value !== '0'} onChange={(on) => set(on ? '1' : '0')} />;
  if (type === 'trigger') return <button onClick={() => set('1')}>{name}</button>;
  return (
    <label class="beside">
      {name}
      <TextField label={name} value={value} onChange={set} />
    </label>
  );
}

export function ParametersDialog() {
  return (
    <Dialog title="Parameters" onClose={closeDialog}>
      {summary.value?.live?.parameters.map((parameter) => (
        <div key={parameter.name}>
          <ParameterInput {...parameter} />
        </div>
      ))}
    </Dialog>
  );
}
