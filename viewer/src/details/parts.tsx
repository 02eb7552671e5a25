/** What the views in the details pane are built from. */
import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { Meter } from '../widgets/cells';
import { IconButton } from '../widgets/Icon';

interface HeaderProps {
  title: ComponentChildren;
  /** Further buttons. */
  children?: ComponentChildren;
  onDeselect: () => void;
}

export function SelectionHeader({ title, children, onDeselect }: HeaderProps) {
  return (
    <header>
      <h2>{title}</h2>
      {children}
      <IconButton icon="close" label="Deselect" shortcut="Esc" onClick={onDeselect} />
    </header>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

interface ListItemProps {
  children: ComponentChildren;
  values: ComponentChildren[];
  share?: number;
  /** Whether the pointer or the focus is here. */
  onPoint?: (here: boolean) => void;
  onOpen: () => void;
}

/** A name and a few figures, over a bar. */
export function ListItem({ children, values, share = 0, onPoint, onOpen }: ListItemProps) {
  const point = () => onPoint?.(true);
  const release = () => onPoint?.(false);
  useEffect(() => release, []);
  return (
    <button
      class="line"
      onClick={onOpen}
      onPointerEnter={point}
      onPointerLeave={release}
      onFocus={(event) => event.currentTarget.matches(':focus-visible') && point()}
      onBlur={release}
    >
      <Meter share={share}>
        <span class="line-name">{children}</span>
        {values.map((value) => (
          <span class="line-value">{value}</span>
        ))}
      </Meter>
    </button>
  );
}
