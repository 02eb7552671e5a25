/** Opening the viewer on other kinds of trace, and what it says when something is wrong. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built, runLapse } from './support/lapse';
import { useSession } from './support/session';
import { HOSTILE, US } from './support/viewer';

const session = useSession();

test('a recording of the example game agrees with the command line', async () => {
  runLapse(session.folder, 'record', '-o', 'real.lapse', '--', built('examples/game'), '12');
  const report = (...words: string[]): unknown =>
    JSON.parse(runLapse(session.folder, ...words, 'real.lapse', '--format', 'json'));
  const info = report('info') as { zones: number };
  const stats = report('stats') as { zones: { name: string; count: number; self_ns: number }[] };
  const [heaviest] = stats.zones.sort((a, b) => b.self_ns - a.self_ns);

  const viewer = await session.view(['real.lapse']);
  await viewer.go();
  await viewer.expectHeader({ Zones: info.zones.toLocaleString('en-US') });
  await viewer.expectRows('Statistics', [
    { Zone: heaviest?.name, Count: heaviest?.count.toLocaleString('en-US') },
  ]);

  // Duktape's own functions lie deeper than a thread shows at first.
  await viewer.page.keyboard.press('/');
  await viewer.page.keyboard.type('duk_js_execute_bytecode\n');
  await viewer.grid('Zones').getByRole('row').nth(1).click();
  await viewer.expectDetails('duk_js_execute_bytecode');
  await viewer.close();
});

test('Chrome JSON opens, and what it lacks is explained', async () => {
  const zone = { name: HOSTILE, ph: 'X', ts: 0, dur: 40, pid: 1, tid: 1 };
  const names = ['process_name', 'thread_name'].map((name) => ({
    name,
    ph: 'M',
    pid: 1,
    tid: 1,
    args: { name: HOSTILE },
  }));
  writeFileSync(join(session.folder, 'trace.json'), JSON.stringify([...names, zone]));
  const viewer = await session.view(['trace.json'], { colorScheme: 'dark' });
  const x = await viewer.show(0, 40 * US);
  await expect.poll(() => viewer.page.title()).toBe(`${HOSTILE} – Lapse`);
  await viewer.page.mouse.click(x(20 * US), await viewer.zoneY(HOSTILE, 0));
  await viewer.expectDetails(HOSTILE, { Time: '40.0 µs 40,000 ns', Thread: HOSTILE });
  const advice = {
    Frames: 'LAPSE_FRAME()',
    Messages: 'LAPSE_MESSAGE',
    Locks: 'lapse/locks.h',
    Memory: 'LAPSE_ALLOC',
  };
  for (const [panel, text] of Object.entries(advice)) {
    await viewer.openPanel(panel);
    await viewer.panel.getByText(text).waitFor();
  }

  const blank = () => viewer.colorAt(viewer.timeline, [x(20 * US), 600]);
  await expect.poll(() => blank()).toBe('#14171c');
  await viewer.button('Switch theme').click();
  await expect.poll(blank).toMatch(/^#f{6}$/);
  await viewer.page.keyboard.press('?');
  await expect
    .poll(() => viewer.page.getByRole('dialog').textContent())
    .toContain('Zoom in and out');
  await viewer.page.keyboard.press('Escape');

  await viewer.stopServer();
  await viewer.page.getByText('lapse view does not answer. What is on screen stays').waitFor();
  await viewer.expectTooltip([x(10 * US), await viewer.zoneY(HOSTILE, 0)], HOSTILE, {
    Time: '40.0 µs',
  });
  await viewer.close();
});

test('a cut file shows what is intact, and says that it is cut', async () => {
  const path = join(session.folder, session.writeFixture('cut.lapse'));
  writeFileSync(path, readFileSync(path).subarray(0, -100));
  const viewer = await session.view(['cut.lapse']);
  await viewer.go('panel=info');
  await viewer.expectHeader({ Frames: '200' });
  await viewer.panel.getByText('incomplete').waitFor();
  await viewer.close();
});

test('a slow opening can be cancelled, and taken up again', async () => {
  const viewer = await session.view([session.writeFixture('slow.lapse')]);
  // The first request for the contents is never passed on.
  await viewer.page.route('**/api/contents?*', () => undefined, { times: 1 });
  await viewer.page.goto(viewer.url);
  await viewer.button('Cancel').click();
  await viewer.page.getByText('Opening was cancelled').waitFor();
  await viewer.button('Go on').click();
  await viewer.settled();
  await viewer.expectHeader({ Frames: '200' });
  await viewer.close();
});

test('--compare opens on the comparison', async () => {
  const viewer = await session.view([
    session.writeFixture('now.lapse'),
    '--compare',
    session.writeFixture('then.lapse', 'faster'),
  ]);
  await viewer.go();
  await viewer.expectRows('Comparison', [{ Verdict: '▲ Slower' }]);
  await viewer.close();
});
