import type { ComponentChildren } from 'preact';

export type Fact = [name: string, value: ComponentChildren];

/** Names with their values. Those with no value are left out. */
export function Facts({ of, inline }: { of: Fact[]; inline?: boolean }) {
  const hasValue = ([, value]: Fact) => value === 0 || Boolean(value);
  return (
    <dl class={inline ? 'facts inline' : 'facts'}>
      {of.filter(hasValue).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** For the help: what gestures do. */
export function Legend({ title, of }: { title: string; of: [string, string][] }) {
  return (
    <>
      <h3>{title}</h3>
      {of.map(([gesture, does]) => (
        <p>
          <span class="dim">{gesture}</span>
          {does}
        </p>
      ))}
    </>
  );
}
