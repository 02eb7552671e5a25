/** Figures that could mislead, and lists that could end early: on tests/viewer/write_crowded.c. */
import { beforeAll, expect, test } from 'vitest';
import { useSession } from './support/session';
import { boxOf, matching, MS, type Viewer } from './support/viewer';

const [RANK_0, RANK_1] = ['rank 0', 'rank 1'];

const session = useSession();
let viewer: Viewer;

beforeAll(async () => {
  session.writeCrowded('earlier.lapse', 'earlier');
  viewer = await session.view([session.writeCrowded('job.lapse')]);
});

test("a wait's tooltip names the holder under the pointer", async () => {
  const x = await viewer.show(0, 14 * MS, 'filter=waiter');
  const y = await viewer.lockY('waiter');
  await viewer.expectTooltip([x(6 * MS), y], 'queue', { 'Held by': 'rank 0 · first' });
  await viewer.expectTooltip([x(11 * MS), y], 'queue', { 'Held by': 'rank 0 · second' });
});

test('values of a plot keep the digits in which they differ', async () => {
  const x = await viewer.show(0, 14 * MS, 'filter=balance');
  const y = (await boxOf(viewer.row('balance'))).y + 20;
  await viewer.expectTooltip([x(2 * MS), y], 'balance', { Value: '1,500,000.95' });
  await viewer.expectTooltip([x(8 * MS), y], 'balance', { Value: '1,500,003.75' });
});

test('a comparison has each change beside its figures, and limits both traces', async () => {
  await viewer.start(`panel=compare&base=earlier.lapse&range=0,${5 * MS}`);
  await viewer.page.getByRole('searchbox', { name: 'Filter zones' }).fill('step');
  await viewer.expectRows('Comparison', [
    {
      Change: '+0.0 %',
      Of: 'A call',
      'Median before': '20.0 µs',
      'Median now': matching(/^20\.\d µs$/),
      'Mean before': '20.0 µs',
      'Mean now': '80.0 µs',
      'Mean change': '+300.0 %',
    },
  ]);
  await viewer.limitToSelection();
  await viewer.expectRows('Comparison', [{ 'Count before': '5', 'Count now': '5' }]);
  await viewer.panel.getByText('0.000 000 s to 0.005 000 s of both traces').waitFor();
});

test('a run-time name is found, and has figures of its own', async () => {
  await viewer.start();
  await viewer.search('beta');
  await viewer.expectPanel({ Count: '2', Total: '6.00 ms' });
  await viewer.expectRowCount('Zones', 2);
  await viewer.page.keyboard.press('Enter');
  await viewer.expectDetails('beta', { Start: '0.040 000 000 s' });
  await viewer.page.keyboard.press('ArrowLeft');
  await viewer.expectDetails('beta', { Start: '0.020 000 000 s' });

  await viewer.openPanel('Statistics');
  await viewer.clickRow('Statistics', 'alpha');
  await viewer.expectPanel({ Count: '3', Total: '9.00 ms' });
  await viewer.page.reload();
  await viewer.expectPanel({ Count: '3' });
  await viewer.button('All of run_script').click();
  await viewer.expectPanel({ Count: '5', Total: '15.0 ms' });
});

test('an unfinished zone is reached by search, and from the overview', async () => {
  await viewer.start();
  await viewer.search('hang');
  await viewer.clickRow('Unfinished zones', 'waiter');
  await viewer.expectDetails('hang', { Start: '0.031 000 000 s' });

  await viewer.page.keyboard.press('Escape');
  await viewer.button('task 1', viewer.details.getByRole('region', { name: 'Unfinished' })).click();
  await viewer.expectRows('Zones', [{ Start: '0.020 000 s' }]);
  await viewer.button('1 unfinished').click();
  await viewer.clickRow('Unfinished zones', 'waiter');
  await viewer.expectDetails('task', { Start: '0.030 000 000 s' });
});

test('Find zone lists every zone, also far down', async () => {
  await viewer.start();
  await viewer.search('tick');
  await viewer.expectRowCount('Zones', 120_000);
  for (const key of ['End', 'ArrowUp', 'Enter']) await viewer.grid('Zones').press(key);
  await viewer.expectDetails('tick', { Time: '2 ns ', Start: '0.100 200 000 s' });
  await viewer.grid('Zones').evaluate((grid) => (grid.scrollTop = 22 * 110_000));
  await viewer.expectRows('Zones', [{ Time: '10.0 µs', Start: '2.099 800 s' }]);
});

test('samples can be kept to any zone', async () => {
  await viewer.start('panel=samples');
  await viewer.page.getByRole('combobox', { name: 'Inside zones' }).selectOption({ index: 1 });
  await viewer.page.getByRole('combobox', { name: 'Zone, function or file' }).fill('zone 99');
  await viewer.page.keyboard.press('Enter');
  await viewer.expectRowCount('Functions', 1);
  await viewer.expectRows('Functions', [{ Function: 'work 99' }]);
});

test('a list that is cut says so', async () => {
  await viewer.start(`view=0,0,${60 * MS}&filter=second`);
  await viewer.button('3 more locks').click();
  await viewer.expectRowCount('Locks', 19);
  await viewer.page.keyboard.press('/');
  await viewer.page.keyboard.type('zone ');
  await viewer.page.getByRole('dialog').getByText('The first 100 of 600.').waitFor();
});

test('locks and pools name their rank', async () => {
  await viewer.start('panel=memory');
  await viewer.expectRows('Pools', [
    { Pool: 'default', Process: RANK_1, Peak: '200 B' },
    { Pool: 'default', Process: RANK_0, Peak: '100 B' },
  ]);
  await viewer.go(`panel=locks&range=${49 * MS},${52 * MS}`);
  await viewer.expectRows('Locks', [{ Lock: 'queue', Process: RANK_0 }]);
  await viewer.limitToSelection();
  await viewer.expectRows('Locks', [{ Lock: 'queue', Process: RANK_1 }]);
});

test('a chosen row gives way when a filter takes it off the list', async () => {
  const selected = (name: string) => viewer.grid(name).getByRole('row', { selected: true });
  await viewer.start(`panel=locks&range=0,${14 * MS}`);
  await viewer.clickRow('Locks', 'lock 0');
  await viewer.panel.getByText('No waits for this lock').waitFor();
  await viewer.limitToSelection();
  await viewer.expectRows('Longest waits', [{ Wait: '11.0 ms' }]);

  await viewer.go(`panel=memory&range=0,${14 * MS}`);
  await viewer.clickRow('Pools', RANK_1);
  await viewer.limitToSelection();
  await viewer.expectRows('Allocations', [{ Allocated: '100 B' }]);

  await viewer.go('panel=samples');
  await viewer.clickRow('Functions', 'work 1');
  await viewer.page.getByRole('searchbox', { name: 'Filter functions' }).fill('work 599');
  await expect.poll(() => selected('Functions').textContent()).toContain('work 599');

  await viewer.go(`range=${9 * MS},${15 * MS}`);
  await viewer.search('alpha');
  await viewer.button('All of run_script').click();
  await viewer.page.getByRole('combobox', { name: 'Group by' }).selectOption('By name');
  await viewer.clickRow('Groups', 'beta');
  await viewer.expectPanel({ Count: '2' });
  await viewer.limitToSelection();
  await viewer.expectPanel({ Count: '1', Total: '1.00 ms' });
});

test("a crash's banner and a message's marker lead to their stacks", async () => {
  const x = await viewer.show(0, 14 * MS, 'filter=first');
  await viewer.page.mouse.click(x(5 * MS), (await boxOf(viewer.row('first'))).y + 6);
  await viewer.expectDetails('Message', { Text: 'no room' });
  await expect.poll(async () => (await viewer.linesOf('Call stack'))[0]).toMatch(/^complain/);

  await viewer.button('Details').click();
  await viewer.page.getByRole('note').getByText('Rank 1 was ended by SIGSEGV on main').waitFor();
  await viewer.button('Show the crash').click();
  await viewer.expectDetails('Crash', { Signal: '11', Thread: 'rank 1 · main' });
  await expect.poll(async () => (await viewer.linesOf('Call stack'))[0]).toMatch(/^dereference/);
});

test('pinned rows that do not fit scroll', async () => {
  const small = await session.view(['job.lapse'], { viewport: { width: 1280, height: 720 } });
  await small.go('filter=helper');
  for (let i = 0; i < 15; i++) {
    await small.page.getByRole('searchbox', { name: 'Filter threads' }).fill(`helper ${i + 5}`);
    await small.button('Pin', small.row(`helper ${i + 5}`)).press('Enter');
    await expect.poll(() => small.rowNames()).toContain(`rank 0 · helper ${i + 5}`);
  }
  expect(await small.rowNames()).not.toContain('rank 0 · helper 5');
  await small.page.getByRole('button', { name: 'more pinned rows' }).click();
  await small.row('rank 0 · helper 5').hover();
  await small.page.mouse.wheel(0, 1000);
  await expect.poll(() => small.rowNames()).toContain('rank 0 · helper 19');
  await small.close();
});

test('time in zones that the selection cuts is shown, and called that', async () => {
  await viewer.start(`range=${11 * MS},${21.5 * MS}&limit=1`);
  await viewer.panel.getByText('reach beyond the selection: beta 1.50 ms').waitFor();
  await expect
    .poll(() => viewer.linesOf('Most self time'))
    .toEqual(['beta | 1.50 ms | 60.0 %', 'task | 1.00 ms | 40.0 %']);
  await viewer.openPanel('Call tree');
  await viewer.expectRows('Call tree', [
    { Zone: 'run_script', Partial: '1.50 ms', Share: '60.0 %' },
  ]);
});
