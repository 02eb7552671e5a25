/**
 * Values that outlast a run. The server keeps them, because the browser's own storage goes by port,
 * and each run of `lapse view` has another.
 *
 * Other tabs write them too. So a tab never stores its own copy: it applies its changes to what is
 * stored, and does so again if that has been replaced meanwhile.
 */
import { signal } from '@preact/signals';
import type { StoredName } from '../api/routes';
import { get, post, RequestError } from '../net/client';
import { attempt } from './overlays';

const CHANGED_MEANWHILE = 412;
/** Gathers the changes of a drag into few writes. */
const REST_MS = 150;

/** It may be applied more than once, and to a value that another tab has changed. */
export type Change<Value> = (value: Value) => Value;

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * `read` gets whatever was stored, perhaps by another version, and must make a valid value of it.
 * `generation` ties the value to one trace.
 */
export function storedValue<Value>(
  name: StoredName,
  read: (stored: unknown) => Value,
  generation?: number,
) {
  const current = signal(read(null));
  const unsaved: Change<Value>[] = [];
  let turn: Promise<unknown> = Promise.resolve();

  const withUnsaved = (text: string) =>
    unsaved.reduce((value, change) => change(value), read(parse(text)));

  function serially(work: () => Promise<void>): Promise<void> {
    const done = turn.then(work);
    turn = done.catch(() => undefined);
    return done;
  }

  async function save(): Promise<void> {
    while (unsaved.length > 0) {
      const { text, version } = await get('memo', { name, generation });
      const count = unsaved.length;
      try {
        await post('memo', { name, generation, version }, JSON.stringify(withUnsaved(text)));
        unsaved.splice(0, count);
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      } catch (error) {
        if (!(error instanceof RequestError) || error.status !== CHANGED_MEANWHILE) throw error;
      }
    }
  }

  async function load(): Promise<void> {
    const latest = withUnsaved((await get('memo', { name, generation })).text);
    if (JSON.stringify(latest) !== JSON.stringify(current.peek())) current.value = latest;
  }

  return {
    get value(): Value {
      return current.value;
    },
    /** It shows at once. If it cannot be stored, it is tried again with the next. */
    change(change: Change<Value>): void {
      current.value = change(current.peek());
      unsaved.push(change);
      attempt(serially(save));
    },
    /** Takes in what other tabs have stored. If that fails, the value stays as it is. */
    load: (): Promise<void> => serially(load).catch(() => undefined),
  };
}

export function fieldsOf(stored: unknown): Record<string, unknown> {
  return typeof stored === 'object' && stored !== null ? { ...stored } : {};
}
