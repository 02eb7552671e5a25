/**
 * A folder and a browser for a file of tests. Whatever a test does, no tab may run injected script,
 * break the content security policy, throw, or ask anything but its own server.
 */
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from './chromium';
import { built, makeFolder, startServer } from './lapse';
import { Viewer } from './viewer';

// The same engine, without the work of a window that nobody sees.
const launchHeadlessShell = () => launchChromium('chromium-headless-shell');

export function useSession(launch = launchHeadlessShell) {
  const folder = makeFolder();
  const stops: (() => Promise<void>)[] = [];
  const faults: string[] = [];
  let browser: Browser;

  beforeAll(async () => {
    browser = await launch();
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser.close();
    await Promise.all(stops.map((stop) => stop()));
    rmSync(folder, { recursive: true });
  });

  async function openTab(isKnown: (url: URL) => boolean, options: BrowserContextOptions = {}) {
    const page = await browser.newPage({
      viewport: { width: 1500, height: 1300 },
      reducedMotion: 'reduce',
      timezoneId: 'UTC',
      ...options,
    });
    page.on('dialog', (dialog) => faults.push(`a dialog said ${dialog.message()}`));
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    page.on('request', (request) => {
      if (!isKnown(new URL(request.url()))) faults.push(`asked for ${request.url()}`);
    });
    return page;
  }

  return {
    folder,

    /** The trace that tests/server/fixture.h describes. */
    writeFixture(name: string, ...variant: ('far' | 'faster')[]): string {
      execFileSync(built('tests/server/write_fixture'), [join(folder, name), ...variant]);
      return name;
    },

    /** The trace that tests/viewer/write_crowded.c describes. */
    writeCrowded(name: string, ...variant: 'earlier'[]): string {
      execFileSync(built('tests/viewer/write_crowded'), [join(folder, name), ...variant]);
      return name;
    },

    /** The trace that tests/profiles/profiled.h describes. */
    writeProfiled(name: string): string {
      execFileSync(built('tests/profiles/write_profiled'), [join(folder, name)]);
      return name;
    },

    /** Runs `lapse view` with these words, and opens a tab that has not yet gone anywhere. */
    async view(words: string[], options: BrowserContextOptions = {}) {
      const server = await startServer(folder, words);
      stops.push(server.stop);
      const isKnown = ({ origin, pathname }: URL) =>
        origin === new URL(server.url).origin &&
        /^\/(api\/.*|viewer\.(js|css)|icon\.svg|)$/.test(pathname);
      return new Viewer(await openTab(isKnown, options), server.url, server.stop);
    },

    /** Opens a report of the folder, which may ask for nothing. */
    async open(name: string) {
      const url = pathToFileURL(join(folder, name));
      const isKnown = ({ protocol, pathname }: URL) =>
        protocol === 'data:' || pathname === url.pathname;
      const report = new Viewer(await openTab(isKnown), url.href, () => Promise.resolve());
      await report.go();
      return report;
    },
  };
}
