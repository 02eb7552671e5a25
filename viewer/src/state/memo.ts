/**
 * Values that outlast a run. The server keeps them, because the browser's own storage goes by port,
 * and each run of `lapse view` has another.
 */
import { signal } from '@preact/signals';
import type { Memo } from '../api/routes';
import { get, post } from '../net/client';
import { attempt } from './notices';

/** `read` gets whatever was stored, perhaps by another version, and must make a valid value of it. */
export function storedValue<Value>(name: Memo, read: (stored: unknown) => Value) {
  const current = signal(read(null));
  let timer = 0;
  const save = () => attempt(post('memo', { name }, JSON.stringify(current.peek())));
  return {
    get value(): Value {
      return current.value;
    },
    set(value: Value): void {
      current.value = value;
      clearTimeout(timer);
      timer = window.setTimeout(save, 150);
    },
    async load(): Promise<void> {
      const stored = await get('memo', { name })
        .then(({ text }): unknown => JSON.parse(text))
        .catch(() => null);
      current.value = read(stored);
    },
  };
}

export function fieldsOf(stored: unknown): Record<string, unknown> {
  return typeof stored === 'object' && stored !== null ? { ...stored } : {};
}
