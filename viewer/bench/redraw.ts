/**
 * Measures the viewer while it pans and zooms through a trace, from all of it down to nanoseconds:
 *
 *     LAPSE_PROGRAM=../build/lapse npm run bench -- TRACE
 *
 * A redraw is one input and the frame after it, without waiting for data. Its time is all script
 * that the tab ran meanwhile, replies included, in processor time by Chromium's own count. Memory is
 * the peak of what the tab's process has to itself, and of all that is resident in it.
 */
import { readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../tests/support/chromium';
import { makeFolder, startServer } from '../tests/support/lapse';

const VIEWPORT = { width: 2400, height: 1300 };
const CANCELLED = 409;
const TARGETS = { redrawMs: 16, memoryMb: 300 };
/** Each dive zooms in about this share of the timeline's width, and out again. */
const DIVES = [0.5, 0.2, 0.8];
const [STAGES, NOTCHES, PANS] = [12, 6, 10];

async function wander(page: Page, redraw: (input: () => Promise<void>) => Promise<void>) {
  const box = await page.getByRole('img', { name: 'Zones over time' }).boundingBox();
  if (!box) throw new Error('There is no timeline.');
  const repeat = async (count: number, x: number, y: number) => {
    for (let i = 0; i < count; i++) await redraw(() => page.mouse.wheel(x, y));
  };
  for (const share of DIVES) {
    await page.mouse.move(box.x + share * box.width, box.y + 60);
    for (let stage = 0; stage < STAGES; stage++) {
      await repeat(NOTCHES, 0, -120);
      await repeat(PANS, stage % 2 ? -150 : 150, 0);
    }
    await repeat(STAGES * NOTCHES, 0, 120);
  }
}

/** Returns a function that reads a size in megabytes from the status of the tab's process. */
async function watchTab(browser: Browser): Promise<(field: string) => number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  const tabs = processInfo.filter(({ type }) => type === 'renderer');
  const read = (pid: number, field: string) =>
    Number(
      new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1],
    );
  return (field) => (Math.max(...tabs.map(({ id }) => read(id, field))) * 1024) / 1e6;
}

async function measure(browser: Browser, url: string): Promise<void> {
  const page = await browser.newPage({ viewport: VIEWPORT });
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const metric = async (wanted: string) =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted)
      ?.value ?? NaN;

  page.on('response', (reply) => {
    if (!reply.ok() && reply.status() !== CANCELLED) throw new Error(`${reply.url()} failed.`);
  });

  const opened = performance.now();
  const pictured = page.waitForResponse(/timeline\/zones/);
  await page.goto(url);
  await (await pictured).finished();
  const firstPicture = performance.now() - opened;

  const times: number[] = [];
  const megabytes = await watchTab(browser);
  let [script, own] = [await metric('ScriptDuration'), 0];
  await wander(page, async (input) => {
    await input();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    const total = await metric('ScriptDuration');
    times.push(1000 * (total - script));
    [script, own] = [total, Math.max(own, megabytes('RssAnon'))];
  });

  times.sort((a, b) => a - b);
  const percentile = (share: number) =>
    (times[Math.ceil(share * times.length) - 1] ?? NaN).toFixed(1);
  console.log(`window         ${VIEWPORT.width} x ${VIEWPORT.height}, Chromium ${browser.version()}
first picture  ${firstPicture.toFixed(0)} ms
redraws        ${times.length}
script time    median ${percentile(0.5)} ms, 95 % ${percentile(0.95)} ms (target ${TARGETS.redrawMs}), worst ${percentile(1)} ms
tab memory     ${own.toFixed(0)} MB (target ${TARGETS.memoryMb}); ${megabytes('VmHWM').toFixed(0)} MB with Chromium's code and shared buffers`);
}

const [trace] = process.argv.slice(2);
if (!trace) throw new Error('Name a trace: npm run bench -- TRACE');
const [browser, folder] = [await launchChromium(), makeFolder()];
try {
  const server = await startServer(folder, [resolve(process.env.INIT_CWD ?? '', trace)]);
  await measure(browser, server.url).finally(server.stop);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
