import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

/** The first of these that is on PATH. */
export function findProgram(...names: string[]): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const path = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!path) throw new Error(`Install a browser: none of ${names.join(', ')} is on PATH.`);
  return path;
}

/** The system's Chromium, or a preferred program if that is there, kept off the network. */
export function launchChromium(...preferred: string[]): Promise<Browser> {
  const executablePath = findProgram(...preferred, 'chromium', 'chromium-browser', 'google-chrome');
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath, args });
}
