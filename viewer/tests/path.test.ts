/** The cause of a frame and its critical path, on a real recording whose answer is planted. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { built, runLapse } from './support/lapse';
import { useSession } from './support/session';
import { boxOf } from './support/viewer';

const session = useSession();

test('a slow frame leads with its cause, and keys step along its path', async () => {
  const planted = [built('tests/path/path_planted'), 'two_locks', '1', '200'];
  runLapse(session.folder, 'record', '-o', 'slow.lapse', '--', ...planted);
  const viewer = await session.view(['slow.lapse']);
  await viewer.go();
  await viewer.page.keyboard.press('x');
  await viewer.details
    .getByText(/^Main waited .* the lock assets behind Second, .* archive behind First, .*stream/)
    .waitFor();

  const step = viewer.details.locator('[aria-current=step]');
  await viewer.page.keyboard.press('.');
  await expect.poll(() => step.textContent()).toMatch(/^stream.*First/);
  await viewer.settled();
  const { x, width } = await boxOf(viewer.timeline);
  const { y, height } = await boxOf(viewer.row('First'));
  const column = Array.from({ length: height }, (_, down) =>
    viewer.colorAt(viewer.timeline, [x + width / 2, y + down]),
  );
  expect(await Promise.all(column)).toContain(await viewer.themeColor('path'));

  const place = viewer.details.getByText(/^Step \d+ of \d+/);
  const count = Number(/of (\d+)/.exec((await place.textContent()) ?? '')?.[1]);
  for (let press = 0; press < count; press++) await viewer.page.keyboard.press('.');
  await expect.poll(() => place.textContent()).toContain(`Step ${count} of ${count}.`);
  expect(await step.textContent()).toContain('Main');

  await viewer.openPanel('Critical path');
  await viewer.expectRows('Critical path', [{ Zone: 'stream' }]);
  await viewer.expectPanel({ Frames: '20' });
  await viewer.close();
});

test('a zone around all frames is on their path, though no call of it lies within them', async () => {
  const frame = { name: 'frame', cat: 'lapse.frame', id: 1, pid: 1, tid: 1 };
  const events = [
    { name: 'game', ph: 'X', ts: 0, dur: 100, pid: 1, tid: 1 },
    { ...frame, ph: 'b', ts: 20 },
    { ...frame, ph: 'e', ts: 60 },
  ];
  writeFileSync(join(session.folder, 'around.json'), JSON.stringify(events));
  const viewer = await session.view(['around.json']);
  await viewer.go();
  await viewer.openPanel('Critical path');
  await viewer.expectRows('Critical path', [
    { Zone: 'game', 'On path': '40.0 µs', 'All self': '' },
  ]);
  await viewer.close();
});
