/** Source text, scrolled to a line. */
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Ns, Site } from '../api/common';
import type { Call, CostedSource, SampleScope } from '../api/stacks';
import { formatDuration, formatShare } from '../base/format';
import type { Job } from '../net/client';
import { type Asked, useJob, useQuery } from '../widgets/queries';

function Cost({ ns, of, kind }: { ns: Ns; of: Ns; kind: string }) {
  return (
    <span class="cost" title={ns > 0 ? `${kind} ${formatDuration(ns)}` : undefined}>
      {ns > 0 && formatShare(ns, of)}
    </span>
  );
}

function Lines({ source }: { source: CostedSource }) {
  const { line, costs, sampled_ns: sampled } = source;
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const current = element.current?.querySelector<HTMLElement>('[aria-current=true]');
    if (current) element.current?.scrollTo({ top: current.offsetTop - 4 * current.offsetHeight });
  }, []);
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

/** It is scrolled anew only for another question, since it goes while that is being answered. */
function SourceAnswer({ of: { failure, current, data } }: { of: Asked<CostedSource> }) {
  if (failure !== null) return <p class="dim">{failure}</p>;
  return current && data && <Lines source={data} />;
}

export function Source({ site: { id, line } }: { site: Site }) {
  const ask = async (job: Job) => ({
    ...(await job.get('source', { id })),
    line,
    sampled_ns: 0,
    costs: [],
  });
  return <SourceAnswer of={useJob(`source ${id}`, ask, false)} />;
}

/** Around a call, with what each line cost in the samples of a scope. */
export function CallSource({ at, scope }: { at: Call; scope: SampleScope }) {
  const place = { location: at.location, level: at.level, inlined: at.inlined || scope.inlined };
  return <SourceAnswer of={useQuery('samples/source', { ...scope, ...place })} />;
}
