/** What the trace says about itself, its warnings and its processes. */
import type { LiveStatus } from '../api/live';
import type { Counts, Process, TraceSummary } from '../api/trace';
import {
  formatBytes,
  formatCount,
  formatDate,
  formatDuration,
  formatTime,
  plural,
} from '../base/format';
import { Section } from '../details/parts';
import { fromKinds, inOrder } from '../plugin/kind';
import { timeScope } from '../state/selection';
import { contents, processName, summary } from '../state/trace';
import { allWarnings, moreWarnings } from '../state/warnings';
import { Answer } from '../widgets/Answer';
import { type Fact, Facts } from '../widgets/Facts';
import { useQuery } from '../widgets/queries';
import { Toolbar } from './parts';

const MOST_PROCESSES = 50;

const countFacts = (counts: Counts): Fact[] =>
  inOrder(fromKinds((kind) => kind.counts)).flatMap(({ facts }) => facts(counts));

function SelectionFacts({ from, to }: { from: number; to: number }) {
  return (
    <Section title="Selection">
      <Answer of={useQuery('counts', { from, to })}>
        {(counts) => (
          <Facts
            of={[
              ['From', formatTime(from)],
              ['To', formatTime(to)],
              ['Length', formatDuration(to - from)],
              ...countFacts(counts),
            ]}
          />
        )}
      </Answer>
    </Section>
  );
}

function TraceFacts({ trace }: { trace: TraceSummary }) {
  return (
    <Section title="Trace">
      <Facts
        of={[
          ['File', trace.live ? trace.live.file : trace.path],
          ['Size', formatBytes(trace.file_bytes)],
          ['Format', `version ${trace.format_version}, ${trace.complete ? '' : 'not '}complete`],
          ['Recorded', trace.start_unix_ms !== null && formatDate(trace.start_unix_ms)],
          ['Length', formatDuration(trace.end)],
          ['Processes', formatCount(trace.processes)],
          ['Threads', formatCount(trace.threads)],
          ...countFacts(trace),
        ]}
      />
    </Section>
  );
}

function describeSaved({ saved, file_is_named }: LiveStatus): string {
  if (saved?.whole) return `All of it, in ${saved.path}`;
  const part =
    saved &&
    `the first ${formatDuration(saved.end)}, with ${plural(saved.zones, 'zone')}, in ${saved.path}`;
  if (file_is_named) return `All of it, as it arrives${part ? `; and ${part}` : ''}`;
  return part ? `Only ${part}` : 'Nothing';
}

function RunFacts({ live }: { live: LiveStatus }) {
  return (
    <section aria-label="Run">
      <h3>Run {live.run}</h3>
      <Facts
        of={[
          ['Saved', describeSaved(live)],
          [
            'Kept',
            !live.file_is_named &&
              !live.saved?.whole &&
              'All of it, among the unsaved recordings, until newer ones take its room',
          ],
          ['Run before', live.earlier?.path],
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

function Sections() {
  const { from, to } = timeScope.value;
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
          {moreWarnings.value > 0 && (
            <p class="dim">And {formatCount(moreWarnings.value)} more, which lapse info lists.</p>
          )}
        </section>
      )}
      {from !== undefined && to !== undefined ? (
        <SelectionFacts from={from} to={to} />
      ) : (
        <TraceFacts trace={trace} />
      )}
      {trace.live?.file && <RunFacts live={trace.live} />}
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

export function InfoPanel() {
  return (
    <>
      <Toolbar limits="time" />
      <Sections />
    </>
  );
}
