/** What lies over the page: a dialog, and short reports of what an action did or why it failed. */
import { signal } from '@preact/signals';
import type { ComponentChild } from 'preact';
import { describeError } from '../net/client';

export const notice = signal<{ text: string; failed: boolean } | null>(null);

let timer = 0;

export function notify(text: string, failed = false): void {
  notice.value = { text, failed };
  clearTimeout(timer);
  timer = window.setTimeout(() => (notice.value = null), failed ? 8000 : 4000);
}

/** Lets an action run on, and tells the user if it fails. */
export function attempt(action: Promise<unknown>): void {
  action.catch((error: unknown) => notify(describeError(error), true));
}

export const dialog = signal<ComponentChild>(null);

export function closeDialog(): void {
  dialog.value = null;
}
