/** What the findings are built from. */
import type { ComponentChild, ComponentChildren } from 'preact';
import { panel } from '../plugin/kind';

export function Topic({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <div>{children}</div>
    </section>
  );
}

/** From the trace, so it may be long, or run from right to left. */
export const Name = ({ children }: { children: string }) => (
  <bdi class="name" title={children}>
    {children}
  </bdi>
);

interface GoProps {
  /** The name of a panel. */
  to?: string;
  act?: () => void;
  children: ComponentChildren;
}

/** Leads down to the timeline and the panels. */
export function Go({ to, act, children }: GoProps) {
  const go = () => {
    if (to) panel.value = to;
    act?.();
    document.querySelector('.workspace')?.scrollIntoView({ block: 'end' });
  };
  return (
    <button class="link" onClick={go}>
      {children}
    </button>
  );
}

/** "a, b and c". */
export const listed = (items: ComponentChild[]): ComponentChild[] =>
  items.flatMap((item, index) => [
    index === 0 ? '' : index < items.length - 1 ? ', ' : ' and ',
    item,
  ]);
