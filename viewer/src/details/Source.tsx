import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Site } from '../api/common';
import { useJob } from '../widgets/use-query';

/** The text around a site's line, scrolled to it. */
export function Source({ site }: { site: Site }) {
  const asked = useJob(`source ${site.id}`, (job) => job.get('source', { id: site.id }), false);
  const element = useRef<HTMLDivElement>(null);
  const source = asked.current ? asked.data : undefined;
  useLayoutEffect(() => {
    const line = element.current?.querySelector<HTMLElement>('[aria-current=true]');
    if (line) element.current?.scrollTo({ top: line.offsetTop - 3 * line.offsetHeight });
  }, [source]);

  if (asked.failure !== null) return <p class="dim">{asked.failure}</p>;
  if (!source) return null;
  return (
    <>
      {source.changed && <p class="caution">The file has changed since the recording.</p>}
      <div ref={element} class="source" tabIndex={0} title={source.path}>
        {source.lines.map((text, index) => (
          <div aria-current={source.first_line + index === site.line}>
            <span>{source.first_line + index}</span>
            {text}
          </div>
        ))}
      </div>
    </>
  );
}
