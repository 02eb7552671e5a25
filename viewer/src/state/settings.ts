/** The user's preferences, the same for every trace. */
import { computed } from '@preact/signals';
import { type Change, fieldsOf, storedValue } from './stored';

export const settings = storedValue('settings', fieldsOf);

/** `read` gets whatever was stored under the key, and must make a valid value of it. */
export function setting<Value>(key: string, read: (stored: unknown) => Value) {
  const current = computed(() => read(settings.value[key]));
  const change = (apply: Change<Value>) =>
    settings.change((all) => ({ ...all, [key]: apply(read(all[key])) }));
  return {
    get value(): Value {
      return current.value;
    },
    set value(value: Value) {
      change(() => value);
    },
    change,
  };
}

export const isPositive = (value: unknown): value is number =>
  typeof value === 'number' && value > 0 && Number.isFinite(value);

export const onByDefault = (stored: unknown): boolean => stored !== false;

export const chosenTheme = setting('theme', (name) =>
  name === 'light' || name === 'dark' ? name : 'system',
);
export const dockHeight = setting('dockHeight', (size) => (isPositive(size) ? size : 0));
export const detailsWidth = setting('detailsWidth', (size) => (isPositive(size) ? size : 0));
export const showDetails = setting('showDetails', onByDefault);

export function toggleDetails(): void {
  showDetails.value = !showDetails.value;
}
