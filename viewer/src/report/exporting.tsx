/** The viewer's button that saves a report: of the selected range, or else of the whole trace. */
import { useState } from 'preact/hooks';
import type { ReportQuery } from '../api/report';
import { formatBytes } from '../base/format';
import type { Kind } from '../plugin/kind';
import { programName } from '../shell/Header';
import { closeDialog, dialog, notify } from '../state/overlays';
import { compareBase, selectedRange } from '../state/selection';
import { summary } from '../state/trace';
import { Progress } from '../widgets/Answer';
import { Check } from '../widgets/controls';
import { Dialog } from '../widgets/Dialog';
import { IconButton } from '../widgets/Icon';
import { useJob } from '../widgets/queries';
import { rangeInWords } from './outline';

const EXTRAS = [
  ['with_sources', 'Include source text'],
  ['with_arguments', 'Include command lines'],
  ['with_host', 'Include host names'],
  ['with_images', 'Include frame images'],
] as const;

/** For the browser to have read it. */
const BLOB_LIFE_MS = 60_000;

function save(html: string): void {
  const [trace, blob] = [summary.peek(), new Blob([html], { type: 'text/html' })];
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob);
  link.download = `${(trace ? programName(trace) : 'report').replace(/[^\w.-]+/g, '_')}.html`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), BLOB_LIFE_MS);
  closeDialog();
  notify(`Exported ${formatBytes(blob.size)} as ${link.download}`);
}

function ExportDialog() {
  const [range, base] = [selectedRange.peek(), compareBase.peek() || undefined];
  const [query, setQuery] = useState<ReportQuery>({ from: range?.begin, to: range?.end, base });
  const [clicks, setClicks] = useState(0);
  const asked = useJob(
    clicks ? String(clicks) : null,
    async (job) => save((await job.get('report', query)).html),
    false,
  );
  return (
    <Dialog title="Export a report" onClose={closeDialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setClicks(clicks + 1);
        }}
      >
        <p>
          One HTML file that opens without Lapse, of{' '}
          {range ? `the selection, ${rangeInWords(range)}` : 'the whole trace'}
          {base && ', with the comparison'}.
        </p>
        {EXTRAS.map(([key, label]) => (
          <Check
            label={label}
            value={query[key] ?? false}
            onChange={(on) => setQuery({ ...query, [key]: on })}
          />
        ))}
        {asked.failure && (
          <p class="caution" role="alert">
            {asked.failure}
          </p>
        )}
        {asked.job && <Progress job={asked.job} cancel={asked.cancel} />}
        <div class="buttons">
          <span class="spacer" />
          <button class="primary" disabled={asked.job !== null}>
            Export
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export const exporting: Kind = {
  slots: {
    tools: () => (
      <IconButton
        icon="export"
        label="Export a report"
        onClick={() => (dialog.value = <ExportDialog />)}
      />
    ),
  },
};
