/** Source text, scrolled to a line. */
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Ns, Site } from '../api/common';
import type { CallPlace, LineCost, SampleScope } from '../api/sampling';
import type { SourceText } from '../api/zones';
import { formatDuration, formatShare } from '../base/format';
import { useJob, useQuery } from '../widgets/use-query';

interface LinesProps {
  source: SourceText;
  line: number;
  /** What the text is of. It is scrolled anew only when this changes. */
  subject: string;
  costs?: LineCost[];
  sampled?: Ns;
}

function Cost({ ns, of, kind }: { ns: Ns; of: Ns; kind: string }) {
  return (
    <span class="cost" title={ns > 0 ? `${kind} ${formatDuration(ns)}` : undefined}>
      {ns > 0 && formatShare(ns, of)}
    </span>
  );
}

function Lines({ source, line, subject, costs = [], sampled = 0 }: LinesProps) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const current = element.current?.querySelector<HTMLElement>('[aria-current=true]');
    if (current) element.current?.scrollTo({ top: current.offsetTop - 4 * current.offsetHeight });
  }, [subject]);
  const costOf = new Map(costs.map((cost) => [cost[0], cost]));
  const hottest = Math.max(1, ...costs.map(([, self]) => self));
  return (
    <>
      {source.changed && <p class="caution">The file has changed since the recording.</p>}
      <div ref={element} class="source" tabIndex={0} title={source.path}>
        {costs.length > 0 && (
          <div class="cost-titles">
            <span class="cost">Self</span>
            <span class="cost">Total</span>
          </div>
        )}
        {source.lines.map((text, index) => {
          const number = source.first_line + index;
          const [, self = 0, total = 0] = costOf.get(number) ?? [];
          return (
            <div
              aria-current={number === line}
              style={self > 0 ? { '--heat': `${8 + (32 * self) / hottest}%` } : undefined}
            >
              {costs.length > 0 && (
                <>
                  <Cost ns={self} of={sampled} kind="Self" />
                  <Cost ns={total} of={sampled} kind="Total" />
                </>
              )}
              <span>{number}</span>
              {text}
            </div>
          );
        })}
      </div>
    </>
  );
}

export function Source({ site }: { site: Site }) {
  const asked = useJob(`source ${site.id}`, (job) => job.get('source', { id: site.id }), false);
  if (asked.failure !== null) return <p class="dim">{asked.failure}</p>;
  if (!asked.current || !asked.data) return null;
  return <Lines source={asked.data} line={site.line} subject={String(site.id)} />;
}

/** Around a call, with what each line cost in the samples of a scope. */
export function CallSource({
  at: { location, level },
  scope,
}: {
  at: CallPlace;
  scope: SampleScope;
}) {
  const asked = useQuery('samples/source', { ...scope, location, level });
  if (asked.failure !== null) return <p class="dim">{asked.failure}</p>;
  if (!asked.current || !asked.data) return null;
  const { line, costs, sampled_ns: sampled } = asked.data;
  return (
    <Lines
      source={asked.data}
      line={line}
      subject={`${location} ${level}`}
      costs={costs}
      sampled={sampled}
    />
  );
}
