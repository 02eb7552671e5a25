/** A folder of ranks, from the program `uneven` in tests/client/ranks_test.c. */
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { built } from './support/lapse';
import { useSession } from './support/session';
import { boxOf, MS } from './support/viewer';

const session = useSession();
const RANKS = 12;
const nameOf = (rank: number) => `rank ${rank} · test_client_ranks`;

test('many ranks are a row each, and the panel leads to the slow one', async () => {
  for (let rank = 0; rank < RANKS; rank++)
    execFileSync(built('tests/client/test_client_ranks'), ['uneven', String(rank)], {
      cwd: session.folder,
      env: { LAPSE_RANK: String(rank), LAPSE_OUTPUT: 'run.lapse', LAPSE_CLOCK: 'manual' },
    });
  const viewer = await session.view(['run.lapse']);
  const x = await viewer.show(0, 420 * MS, 'panel=imbalance');
  await expect
    .poll(() => viewer.rowNames())
    .toEqual(Array.from({ length: RANKS }, (_, i) => nameOf(i)));
  await viewer.page.mouse.click(x(350 * MS), await viewer.zoneY(nameOf(2), 0));
  await viewer.expectDetails('solve', { Thread: 'rank 2 · main' });

  await viewer.button(nameOf(2)).click();
  await expect
    .poll(async () => (await viewer.rowNames()).slice(2, 7))
    .toEqual([nameOf(2), 'main', 'OpenMP 1', 'OpenMP 2', nameOf(3)]);

  await viewer.expectRows('Imbalance', [
    { Zone: 'solve', Min: '100 ms', Mean: '125 ms', Max: '400 ms', Slowest: nameOf(2) },
  ]);
  const chart = await boxOf(viewer.canvas('Time by rank'));
  await viewer.expectTooltip([chart.x + (2.5 / RANKS) * chart.width, chart.y + 40], nameOf(2));

  await viewer.button('Across threads').click();
  await viewer.expectRows('Imbalance', [{ Max: '300 ms', Slowest: 'rank 2 · OpenMP 2' }]);
  await viewer.button('Waiting in MPI').click();
  await viewer.expectRows('Waiting by peer', [{ 'Waited for': 'rank 2', 'By ranks': '11' }]);
  await viewer.grid('Waiting by peer').getByRole('row').nth(1).click();
  await viewer.expectDetails('MPI_Recv', { Thread: 'rank 11 · main' });
  await viewer.close();
});
