/** Saving a live trace or a flight snapshot, and setting parameters. */
import { computed } from '@preact/signals';
import { useState } from 'preact/hooks';
import type { Parameter } from '../api/live';
import { formatBytes, formatDate } from '../base/format';
import { describeError, post, RequestError } from '../net/client';
import { attempt, closeDialog, notify } from '../state/overlays';
import { summary } from '../state/trace';
import { Check, TextField } from '../widgets/controls';
import { Dialog } from '../widgets/Dialog';

const FILE_EXISTS = 412;

function suggestedName(suffix: string): string {
  const program = (summary.peek()?.program || 'trace').replace(/[^\w.-]+/g, '_');
  return `${program}-${formatDate(Date.now()).replace(' ', '-').replace(':', '')}${suffix}.lapse`;
}

const TITLES = {
  run: 'Save the trace',
  earlier: 'Save the earlier run',
  snapshot: 'Save a flight snapshot',
};

const latestRun = computed(() => summary.value?.live?.run);

/** It keeps to the run that it was opened for, though another tab or a restart begins a new one. */
export function SaveDialog({ of }: { of: keyof typeof TITLES }) {
  const snapshot = of === 'snapshot';
  const [run] = useState(of === 'earlier' ? summary.peek()?.live?.earlier?.run : latestRun.peek());
  const [path, setPath] = useState(() => suggestedName(snapshot ? '-snapshot' : ''));
  const [failure, setFailure] = useState<{ text: string; exists: boolean } | null>(null);
  const [saving, setSaving] = useState(false);

  async function save(overwrite: boolean): Promise<void> {
    setSaving(true);
    try {
      const saved = await post(snapshot ? 'live/snapshot' : 'live/save', { path, overwrite, run });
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
    <Dialog title={TITLES[of]} onClose={closeDialog}>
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
        {of === 'run' && run !== latestRun.value && (
          <p role="status">A new run has begun. This saves run {run}, which you were looking at.</p>
        )}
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
