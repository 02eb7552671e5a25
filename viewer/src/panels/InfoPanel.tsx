/** What the trace says about itself, its warnings and its processes. */
import type { Process, TraceSummary } from '../api/trace';
import { formatBytes, formatCount, formatDate, formatDuration } from '../base/format';
import { contents, processName, summary } from '../state/trace';
import { allWarnings } from '../state/warnings';
import { type Fact, Facts } from '../widgets/Facts';

const MOST_PROCESSES = 50;

function TraceFacts({ trace }: { trace: TraceSummary }) {
  const ifAny = (count: number) => count > 0 && formatCount(count);
  return (
    <section aria-label="Trace">
      <h3>Trace</h3>
      <Facts
        of={[
          ['File', trace.path],
          ['Size', formatBytes(trace.file_bytes)],
          [
            'Format',
            `version ${trace.format_version}, ${trace.complete ? 'complete' : 'not complete'}`,
          ],
          ['Recorded', trace.start_unix_ms !== null && formatDate(trace.start_unix_ms)],
          ['Length', formatDuration(trace.end)],
          ['Processes', formatCount(trace.processes)],
          ['Threads', formatCount(trace.threads)],
          ['Zones', formatCount(trace.zones)],
          ['Unfinished zones', ifAny(trace.unfinished_zones)],
          ['Lost zones', ifAny(trace.lost_zones)],
          ['Lost events', ifAny(trace.lost_events)],
          ['Frames', formatCount(trace.frames)],
          ['Messages', formatCount(trace.messages)],
        ]}
      />
    </section>
  );
}

function propertyFact({ name, value }: Process['properties'][number]): Fact {
  const words = name.replace(/_ns$/, '').replaceAll('_', ' ');
  const label = words.charAt(0).toUpperCase() + words.slice(1);
  if (name === 'start_unix_ns') return ['Started', formatDate(Number(value) / 1e6)];
  return [label, name.endsWith('_ns') ? formatDuration(Number(value)) : value];
}

export function InfoPanel() {
  const [trace, { processes }] = [summary.value, contents.value];
  if (!trace) return null;
  return (
    <div class="info" tabIndex={0}>
      {allWarnings.value.length > 0 && (
        <section class="warnings" aria-label="Warnings">
          <h3>Warnings</h3>
          {allWarnings.value.map(({ kind, count, text }) => (
            <p>
              <span class="caution">{kind}</span>{' '}
              {count > 1 && <span class="dim">×{formatCount(count)} </span>}
              {text}
            </p>
          ))}
        </section>
      )}
      <TraceFacts trace={trace} />
      {processes.slice(0, MOST_PROCESSES).map(({ id, pid, executable, properties }) => (
        <section>
          <h3>{processName(id)}</h3>
          <Facts
            of={[['Process id', pid], ['Executable', executable], ...properties.map(propertyFact)]}
          />
        </section>
      ))}
      {processes.length > MOST_PROCESSES && (
        <p class="dim">And {formatCount(processes.length - MOST_PROCESSES)} more processes.</p>
      )}
    </div>
  );
}
