/** The main flows in Chromium, and those that need a hand on the network or the keys. */
import { expect, test } from 'vitest';
import { testMainFlows } from './flows';
import { useSession } from './support/session';
import { boxOf, MS } from './support/viewer';

const session = useSession();

testMainFlows(session, [
  [1280, 720],
  [960, 1080],
  [640, 720],
]);

test('keys that come while a reply is awaited all count, in their order', async () => {
  const viewer = await session.view(['game.lapse']);
  const x = await viewer.show(0, 16 * MS);
  await viewer.page.mouse.click(x(2 * MS), await viewer.zoneY('main', 2));
  await viewer.expectDetails('physics');
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await viewer.page.route('**/api/zone/step?*', (route) => released.then(() => route.continue()));
  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowUp', 'r'])
    await viewer.page.keyboard.press(key);
  release();
  await viewer.expectDetails('update', { Start: '0.048 000 000 s' });
  await viewer.expectInUrl('range', `${48 * MS},${54 * MS}`);
  await viewer.close();
});

test('a drag is one step for Back, and so is a key that is held', async () => {
  const viewer = await session.view(['game.lapse']);
  await viewer.go();
  const steps = () => viewer.page.evaluate(() => history.length);
  const [before, ruler] = [await steps(), (await boxOf(viewer.timeline)).y + 10];
  await viewer.drag([400, ruler], [600, ruler]);
  expect(await steps()).toBe(before + 1);
  await viewer.page.keyboard.press('x');
  for (let frame = 120; frame < 124; frame++) {
    await viewer.expectDetails(`Frame ${frame}`);
    await viewer.page.keyboard.down('e');
  }
  await viewer.expectDetails('Frame 124');
  await viewer.page.keyboard.up('e');
  await viewer.page.goBack();
  await viewer.expectDetails('Frame 120');
  await viewer.close();
});

test('a frame is compared with the frame of its number', async () => {
  const viewer = await session.view(['game.lapse']);
  await viewer.go(`panel=compare&base=before.lapse&limit=1&frame=3&range=${48 * MS},${64 * MS}`);
  await viewer.panel.getByText('Frame 3 of both traces').waitFor();
  await viewer.page.getByRole('searchbox', { name: 'Filter zones' }).fill('collide');
  await viewer.expectRows('Comparison', [{ 'Count before': '10', 'Mean change': '+100.0 %' }]);
  await viewer.close();
});

test('a narrowed flame graph says so when the limits leave nothing in it', async () => {
  const viewer = await session.view(['game.lapse']);
  await viewer.go('panel=flame');
  for (const key of ['ArrowDown', 'Enter']) await viewer.canvas('Flame graph').press(key);
  await viewer.page.getByRole('combobox', { name: 'Thread' }).selectOption('worker (game)');
  await viewer.panel.getByText('Nothing below “frame” within these limits').waitFor();
  await viewer.button('Show all').click();
  await viewer.canvas('Flame graph').waitFor();
  await viewer.close();
});
