import { signal } from '@preact/signals';

/** The dialog that is open, if any. */
export const dialog = signal<
  'search' | 'help' | 'settings' | 'save' | 'snapshot' | 'parameters' | 'earlier' | null
>(null);

export function closeDialog(): void {
  dialog.value = null;
}
