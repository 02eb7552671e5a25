/**
 * Measures how long an event of a live program takes to reach the screen:
 *
 *     LAPSE_PROGRAM=../build/lapse LAPSE_BUILD_DIR=../build npm run bench:latency
 *
 * Each thread of bench/idlers.c is named for the moment of its only zone. The zone is on screen in the
 * first frame after both its row is there and the next picture of the timeline has arrived.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import type { Browser } from 'playwright-core';
import { launchChromium } from '../tests/support/chromium';
import { built, makeFolder, startServer, stop } from '../tests/support/lapse';

const IDLERS = 15;
const TARGET_MS = 200;

/** Runs in the page. */
function collectDelays(count: number): Promise<number[]> {
  return new Promise((done) => {
    const rowSeenAt = new Map<number, number>();
    const delays = new Map<number, number>();
    new MutationObserver(() => {
      for (const [, moment] of document.body.textContent.matchAll(/at (\d{13})/g))
        if (!rowSeenAt.has(Number(moment))) rowSeenAt.set(Number(moment), performance.now());
    }).observe(document.body, { childList: true, subtree: true });
    new PerformanceObserver((list) => {
      const picture = list.getEntries().findLast(({ name }) => name.includes('timeline/zones'));
      requestAnimationFrame(() => {
        for (const [moment, seenAt] of rowSeenAt)
          if (picture && picture.startTime >= seenAt && !delays.has(moment))
            delays.set(moment, Date.now() - moment);
        if (delays.size === count) done([...delays.values()]);
      });
    }).observe({ type: 'resource' });
  });
}

async function measure(browser: Browser, label: string, words: string[]): Promise<void> {
  const folder = makeFolder();
  const page = await browser.newPage({ viewport: { width: 1600, height: 1300 } });
  const server = await startServer(folder, words);
  try {
    await page.goto(server.url);
    const delays = (await page.evaluate(collectDelays, IDLERS)).sort((a, b) => a - b);
    const [median, worst] = [delays[IDLERS >> 1] ?? NaN, delays[IDLERS - 1] ?? NaN];
    console.log(`${label}  median ${median} ms, worst ${worst} ms (target ${TARGET_MS})`);
  } finally {
    await page.close();
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}

async function freePort(): Promise<string> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return String(port);
}

const program = built('bench/idlers');
const browser = await launchChromium();
try {
  await measure(browser, 'lapse view -- CMD   ', ['--', program]);
  const port = await freePort();
  const listening = spawn(program, { env: { ...process.env, LAPSE_LISTEN: port } });
  await measure(browser, 'lapse view --connect', ['--connect', `127.0.0.1:${port}`]).finally(() =>
    stop(listening),
  );
} finally {
  await browser.close();
}
