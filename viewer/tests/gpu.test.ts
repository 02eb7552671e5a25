/** GPU zones and frame images, in the trace that tests/viewer/gpu_program.c describes. */
import { beforeAll, expect, test, vi } from 'vitest';
import { built, runLapse } from './support/lapse';
import { useSession } from './support/session';
import { boxOf, MS } from './support/viewer';

const session = useSession();
const [RED, BLUE] = [/^#f.0.0.$/, /^#0.0.f.$/];

beforeAll(() => {
  vi.stubEnv('LAPSE_CLOCK', 'manual');
  runLapse(session.folder, 'record', '-o', 'gpu.lapse', '--', built('tests/viewer/gpu_program'));
  vi.unstubAllEnvs();
});

test('a GPU zone is on its queue, and tells its delay', async () => {
  const viewer = await session.view(['gpu.lapse']);
  const x = await viewer.show(160 * MS, 48 * MS);
  await viewer.page.mouse.click(x(168 * MS), await viewer.zoneY('graphics', 0));
  await viewer.expectDetails('shadows', { Queue: 'graphics', Delay: '2.00 ms' });
  await viewer.close();
});

test('the film and the details show the image of each frame', async () => {
  const viewer = await session.view(['gpu.lapse']);
  const x = await viewer.show(448 * MS, 64 * MS);
  const y = (await boxOf(viewer.row('Frame images'))).y + 20;
  const cellMiddle = (time: number) => x(0) + 98 * (Math.floor((x(time) - x(0)) / 98) + 0.5);
  for (const [time, color, title] of [
    [472 * MS, RED, 'Frame 29'],
    [488 * MS, BLUE, 'Frame 30'],
  ] as const) {
    await expect.poll(() => viewer.colorAt(viewer.timeline, [cellMiddle(time), y])).toMatch(color);
    await viewer.expectTooltip([cellMiddle(time), y], title);
  }
  await viewer.go(`frame=30&range=${480 * MS},${496 * MS}`);
  const still = viewer.details.getByRole('img', { name: 'Image of frame 30' });
  const box = await boxOf(still);
  expect(await viewer.colorAt(still, [box.x + 20, box.y + 20])).toMatch(BLUE);
  const bar = await boxOf(viewer.canvas('Frame times'));
  await viewer.page.mouse.move(bar.x + bar.width / 4, bar.y + bar.height / 2);
  await viewer.tooltip.getByRole('img', { name: 'Image of frame' }).waitFor();
  await viewer.close();
});
