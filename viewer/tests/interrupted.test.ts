/** What is not known is shown as such: on tests/viewer/write_interrupted.c. */
import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { built } from './support/lapse';
import { useSession } from './support/session';
import { MS, type Viewer } from './support/viewer';

const session = useSession();
let viewer: Viewer;

beforeAll(async () => {
  execFileSync(built('tests/viewer/write_interrupted'), ['cut.lapse'], { cwd: session.folder });
  viewer = await session.view(['cut.lapse']);
});

test('the worst frame is the slow one, and has the zone around its mark', async () => {
  await viewer.start();
  await viewer.button('Worst frame').click();
  await viewer.expectDetails('Frame 4', { Difference: '+46.0 ms' });
  await expect
    .poll(async () => (await viewer.linesOf('Most self time, all threads'))[0])
    .toMatch(/^tick \| 50\.0 ms/);
});

test('no zone is blamed for a suspension', async () => {
  await viewer.start(`frame=2&range=${10 * MS},${115 * MS}`);
  await viewer.expectDetails('Frame 2', { 'Left out': 'Recording was suspended in it' });
  expect(await viewer.linesOf('Why it took longer')).toEqual([]);
});

test('a row shows where the file has no more of it', async () => {
  await viewer.start();
  const x = await viewer.show(0, 200 * MS);
  await viewer.expectTooltip([x(160 * MS), await viewer.zoneY('worker', 0)], /cut short/, {
    At: '0.130 000 000 s',
  });
});
