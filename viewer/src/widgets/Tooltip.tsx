/** A card that follows the pointer. */
import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useSize } from './use-size';

const GAP = 14;

const pointer = signal({ x: 0, y: 0 });
addEventListener('pointermove', (event) => (pointer.value = { x: event.x, y: event.y }), true);

export function Tooltip({ children }: { children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  useLayoutEffect(() => {
    const place = () => {
      const [{ x, y }, { width, height }] = [pointer.peek(), size.peek()];
      const left = x + GAP + width < innerWidth ? x + GAP : Math.max(x - GAP - width, 0);
      const top = y + GAP + height < innerHeight ? y + GAP : Math.max(y - GAP - height, 0);
      element.current?.style.setProperty('translate', `${left}px ${top}px`);
    };
    const stops = [pointer.subscribe(place), size.subscribe(place)];
    return () => stops.forEach((stop) => stop());
  }, []);
  return (
    <div ref={element} class="tooltip" role="tooltip">
      {children}
    </div>
  );
}
