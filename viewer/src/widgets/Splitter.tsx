import { useLayoutEffect, useRef } from 'preact/hooks';
import { listenToGestures } from './gestures';

interface Props {
  label: string;
  orientation: 'horizontal' | 'vertical';
  /** Takes the size that its parent, which lies below it or to its right, should have. */
  size: { value: number };
}

export function Splitter({ label, orientation, size }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const horizontal = orientation === 'horizontal';
  const grow = (by: number) => {
    const parent = element.current?.parentElement;
    if (parent)
      size.value = Math.max((horizontal ? parent.offsetHeight : parent.offsetWidth) + by, 1);
  };
  useLayoutEffect(() => {
    if (!element.current) return;
    listenToGestures(element.current, () => ({
      drag: (from) => ({ move: (at) => grow(horizontal ? from.y - at.y : from.x - at.x) }),
    }));
  }, []);
  return (
    <div
      ref={element}
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={orientation}
      onKeyDown={(event) => {
        if (!event.key.startsWith('Arrow')) return;
        event.preventDefault();
        grow(event.key === 'ArrowUp' || event.key === 'ArrowLeft' ? 24 : -24);
      }}
    />
  );
}
