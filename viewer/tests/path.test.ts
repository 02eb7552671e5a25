/** The cause of a frame and its critical path, on a real recording whose answer is planted. */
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

  await expect
    .poll(
      async () => {
        await viewer.page.keyboard.press('.');
        return step.textContent();
      },
      { interval: 1 },
    )
    .toMatch(/^render.*Main/);
  await viewer.close();
});
