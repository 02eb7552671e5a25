/** The panels, on the trace of tests/server/fixture.h. */
import { linkSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useSession } from './support/session';
import { boxOf, factsOf, HOSTILE, matching, MS, type Viewer } from './support/viewer';

const FRAME_3 = `range=${48 * MS},${64 * MS}`;

const session = useSession();
let viewer: Viewer;

beforeAll(async () => {
  session.writeFixture('before.lapse', 'faster');
  viewer = await session.view([session.writeFixture('game.lapse')]);
});

test('statistics sort, filter, and keep to the selection or a thread', async () => {
  await viewer.start(FRAME_3);
  await viewer.button('Count').click();
  await viewer.expectRows('Statistics', [
    { Zone: 'collide', Count: '2,000', Total: '200 ms', Mean: '100 µs' },
    { Zone: HOSTILE, Count: '400' },
  ]);
  await expect
    .poll(() => viewer.rowsOf('Statistics'))
    .toContainEqual(expect.objectContaining({ Zone: 'physics', Self: '400 ms', Total: '600 ms' }));
  await viewer.limitToSelection();
  await viewer.expectRows('Statistics', [{ Zone: 'collide', Count: '10' }]);
  await viewer.page.getByRole('combobox', { name: 'Thread' }).selectOption('worker (game)');
  await viewer.expectRows('Statistics', [{ Zone: 'job', Count: '1', Share: '100.0 %' }]);

  await viewer.start();
  const filter = viewer.page.getByRole('searchbox', { name: 'Filter zones' });
  await filter.fill('SPIN');
  await viewer.expectRows('Statistics', [{ Zone: 'spin', Discarded: '200 in 200 µs' }]);
  await filter.fill('<b>none');
  await viewer.panel.getByText('No zones match “<b>none”').waitFor();
  await filter.fill('');
  await viewer.grid('Statistics').waitFor();
});

test('the call tree opens and closes by keyboard, both ways up', async () => {
  await viewer.start();
  await viewer.page.getByRole('tab', { name: 'Statistics' }).press('ArrowRight');
  await viewer.expectRows('Call tree', [
    { Zone: 'frame', Total: '3.04 s', Self: '200 ms' },
    { Zone: 'render', Total: '1.64 s' },
    { Zone: HOSTILE, Count: '200' },
  ]);
  for (const key of ['ArrowDown', 'ArrowLeft']) await viewer.grid('Call tree').press(key);
  await viewer.expectRows('Call tree', [{ Zone: 'frame' }, { Zone: 'job' }]);
  await viewer.button('Bottom up').click();
  await viewer
    .button('Expand', viewer.grid('Call tree').getByRole('row', { name: 'physics' }))
    .click();
  await expect
    .poll(async () => (await viewer.rowsOf('Call tree')).map((row) => row.Zone).join())
    .toContain('physics,update,');
});

test('the flame graph tells shares, narrows on a click, and takes keys', async () => {
  await viewer.start(`panel=flame&${FRAME_3}&limit=1`);
  const { x, y } = await boxOf(viewer.canvas('Flame graph'));
  await viewer.expectTooltip([x + 20, y + 10], 'frame', {
    Total: '15.0 ms',
    Share: '65.2 %',
    Count: '1',
  });
  await viewer.expectTooltip([x + 20, y + 46], HOSTILE, { Total: '1.00 ms' });
  await viewer.page.mouse.click(x + 20, y + 28);
  await expect
    .poll(() => viewer.page.getByRole('navigation').getByRole('button').allTextContents())
    .toEqual(['All', 'frame', 'render']);
  await viewer.settled();
  await viewer.page.keyboard.press('ArrowDown');
  await expect
    .poll(() => viewer.panel.getByRole('status').textContent())
    .toBe(`${HOSTILE} 1.00 ms, 12.5 %`);
});

test('find zone has a histogram whose brush lists zones to jump to', async () => {
  await viewer.start();
  await viewer.search('rend');
  await expect
    .poll(() => factsOf(viewer.panel))
    .toMatchObject({ Count: '200', Min: '8.00 ms', Max: '48.0 ms' });
  await viewer.expectRowCount('Zones', 200);
  const { x, y, width } = await boxOf(viewer.canvas('Histogram'));
  await viewer.expectTooltip([x + 12, y + 40], '8.00 ms to 8.18 ms', { Zones: '199' });
  await viewer.page.getByRole('checkbox', { name: 'Log time' }).uncheck();
  await viewer.expectTooltip([x + 12, y + 40], '8.00 ms to 8.50 ms');
  await viewer.drag([x + width / 2, y + 40], [x + width - 2, y + 40]);
  await viewer.expectRowCount('Zones', 1);
  await viewer.clickRow('Zones', '48.0 ms');
  await viewer.expectDetails('render', { Start: '1.926 000 000 s' });
  await viewer.canvas('Histogram').press('ArrowLeft');
  await viewer.expectRowCount('Zones', 199);
});

test.each([
  ['script', 'name', 2, { Group: matching(/^(ai|ui)$/), Count: '100' }],
  ['collide', 'text', 2, { Group: matching(/^(even|odd)$/), Count: '1,000' }],
  ['collide', 'value', 10, { Count: '200', Total: '20.0 ms' }],
  ['<img', 'thread', 2, { Count: '200' }],
  ['collide', 'parent', 1, { Group: 'physics', Count: '2,000' }],
])('find zone groups %s by %s', async (zone, by, groups, first) => {
  await viewer.start();
  await viewer.search(zone);
  await viewer.page.getByRole('combobox', { name: 'Group by' }).selectOption(`By ${by}`);
  await viewer.expectRowCount('Groups', groups);
  await viewer.expectRows('Groups', [first]);
  for (const key of ['ArrowDown', 'Enter']) await viewer.grid('Groups').press(key);
  await viewer.expectRowCount('Zones', Number(first.Count.replace(',', '')));
});

test('a long list holds only the rows on screen, and reaches its last', async () => {
  await viewer.start();
  await viewer.search('collide');
  await viewer.button('Start').click();
  await viewer.expectRowCount('Zones', 2000);
  await viewer.expectRows('Zones', [{ Start: '3.227 700 s', Text: 'odd · 9' }]);
  await viewer.grid('Zones').press('End');
  await expect
    .poll(async () => (await viewer.rowsOf('Zones')).at(-1))
    .toMatchObject({ Start: '0.001 000 s' });
  expect((await viewer.rowsOf('Zones')).length).toBeLessThan(30);
});

test('frames are summed up, and the worst is explained', async () => {
  await viewer.start('panel=frames');
  await expect
    .poll(() => factsOf(viewer.panel))
    .toMatchObject({
      Frames: '199',
      Max: '56.0 ms',
      'Over 16.9 ms': '1 (0.5 %)',
    });
  await viewer.expectRows('Slowest frames', [{ Slowest: 'Frame 120', Time: '56.0 ms' }]);
  await viewer.expectRows('Causes', [
    { Zone: 'load texture', 'Extra time': '+40.0 ms', Why: 'Not in a typical frame' },
  ]);
});

test('messages filter by text, severity and selection, and lead to their moment', async () => {
  await viewer.start(`panel=messages&${FRAME_3}&view=0,0,${MS}`);
  await viewer.expectRowCount('Messages', 202);
  await viewer.limitToSelection();
  await viewer.expectRows('Messages', [
    { Message: 'Frame 3 begins', Thread: 'main' },
    { Message: HOSTILE, Severity: 'error' },
  ]);
  await viewer.page.getByRole('checkbox').uncheck();
  await viewer.page.getByRole('combobox', { name: 'Severity' }).selectOption('From warning up');
  await viewer.expectRowCount('Messages', 2);
  await viewer.page.getByRole('searchbox', { name: 'Filter messages' }).fill('CACHE');
  await viewer.expectRows('Messages', [
    { Message: 'Überlauf: cache miss \\xff', Time: '1.940 000 000 s' },
  ]);
  await viewer.clickRow('Messages', 'cache');
  await expect.poll(async () => (await viewer.viewInUrl()).begin).toBeCloseTo(1939.5 * MS, 0);
});

test('a click on a message on the timeline finds it in the list', async () => {
  const x = await viewer.show(1930 * MS, 20 * MS);
  await viewer.page.mouse.click(x(1940 * MS), (await boxOf(viewer.row('main'))).y + 6);
  await expect
    .poll(() => viewer.grid('Messages').getByRole('row', { selected: true }).textContent())
    .toContain('cache miss');
});

test('locks say who waited behind whom', async () => {
  await viewer.start('panel=locks');
  await viewer.expectRows('Locks', [
    { Lock: 'queue', Holds: '400', Contended: '200', Waited: '100 ms' },
    { Lock: HOSTILE, Holds: '200' },
  ]);
  await viewer.expectRows('Longest waits', [{ Wait: '500 µs', Thread: 'worker', Behind: 'main' }]);
  await viewer.clickRow('Longest waits', 'worker');
  await viewer.expectHeader({ View: '560 µs' });
});

test('memory has the peak, and what is still live by zone', async () => {
  await viewer.start(`panel=memory&${FRAME_3}`);
  await viewer.expectRows('Pools', [{ Pool: 'default', Peak: '20.4 KiB', Allocations: '400' }]);
  await viewer.limitToSelection();
  await viewer.expectRows('Allocations', [
    { Zone: 'physics', 'Still live': '100 B', Allocated: '1000 B' },
  ]);
});

test('sites are listed with their place, and lead to Find zone', async () => {
  await viewer.start('panel=sites');
  await viewer.expectRows('Sites', [{ Zone: HOSTILE, Function: 'define_sites' }]);
  await viewer.clickRow('Sites', HOSTILE);
  await expect.poll(() => factsOf(viewer.panel)).toMatchObject({ Count: '400' });
});

test('flows and traces that are too many to show are said to be', async () => {
  await viewer.start();
  const note = viewer.page.getByText('Too many flows');
  await note.waitFor();
  await viewer.show(48 * MS, 16 * MS);
  await note.waitFor({ state: 'detached' });

  const many = join(session.folder, 'many');
  mkdirSync(many);
  for (let i = 0; i <= 101; i++)
    linkSync(join(session.folder, 'before.lapse'), join(many, `${i}.lapse`));
  const other = await session.view(['many/0.lapse']);
  await other.go('panel=compare');
  await other.panel.getByText('pick one of the newest 100 from the same folder').waitFor();
  await other.close();
});

test('a comparison names what got slower, and a wrong path gets a reason', async () => {
  await viewer.start('panel=compare');
  await viewer.button('before.lapse').click();
  await viewer.grid('Comparison').waitFor();
  await viewer.panel.getByText(/slower by more than 5% and the noise:.* collide/).waitFor();
  const rows = await viewer.rowsOf('Comparison');
  expect(rows).toContainEqual(
    expect.objectContaining({
      Zone: 'collide',
      Change: matching(/^\+(99|100)\./),
      Verdict: '▲ Slower',
      'Mean before': '50.0 µs',
    }),
  );
  expect(rows).toContainEqual(expect.objectContaining({ Zone: 'load texture', Verdict: 'New' }));
  await viewer.page.getByRole('textbox', { name: 'Earlier trace' }).fill('missing.lapse');
  await viewer.page.keyboard.press('Enter');
  await expect.poll(() => viewer.panel.getByRole('alert').textContent()).toContain('missing.lapse');
});

test('SQL answers, keeps to the selection, names a mistake, and can be cancelled', async () => {
  await viewer.start(`panel=sql&${FRAME_3}`);
  await expect.poll(() => viewer.panel.textContent()).toContain('lock_holds');
  const run = async (sql: string) => {
    await viewer.page.getByRole('textbox', { name: 'SQL' }).fill(sql);
    await viewer.page.keyboard.press('Control+Enter');
  };
  await viewer.button('Run').click();
  await viewer.clickRow('Result', '55000000');
  await viewer.expectHeader({ View: '61.6 ms' });

  await viewer.start(`panel=sql&${FRAME_3}`);
  await run(
    `SELECT name, count(*) AS n FROM zones WHERE name LIKE '<%' AND start_ns BETWEEN :from AND :to`,
  );
  await viewer.expectRows('Result', [{ name: HOSTILE, n: '400' }]);
  await viewer.limitToSelection();
  await viewer.expectRows('Result', [{ n: '2' }]);
  await run('SELECT nonsense FROM zones');
  await expect.poll(() => viewer.panel.getByRole('alert').textContent()).toContain('nonsense');
  await run(
    'WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT max(n) FROM endless',
  );
  await viewer.button('Cancel').click();
  await run('SELECT 6 * 7 AS answer');
  await viewer.expectRows('Result', [{ answer: '42' }]);
});

test('bookmarks are named, lead back, and are there in the next run', async () => {
  await viewer.start(`panel=bookmarks&${FRAME_3}`);
  await viewer.page.keyboard.press('b');
  await viewer.page.getByRole('textbox', { name: 'Name' }).fill(HOSTILE);
  const saved = viewer.page.waitForResponse(
    (reply) => reply.request().postData()?.includes('onerror') ?? false,
  );
  await viewer.page.keyboard.press('Enter');
  await saved;

  const next = await session.view(['game.lapse']);
  await next.go('panel=bookmarks');
  await expect
    .poll(() => next.page.getByRole('textbox', { name: 'Name' }).inputValue())
    .toBe(HOSTILE);
  await next.panel.getByText('0.048 000 000 s').click();
  await next.expectDetails('Selected range', { From: '0.048 000 000 s', To: '0.064 000 000 s' });
  await next.button('Remove').click();
  await next.panel.getByText('No bookmarks').waitFor();
});

test('sites, bookmarks and information keep to the selection', async () => {
  await viewer.start(`panel=sites&${FRAME_3}`);
  const zones = async () => (await viewer.rowsOf('Sites')).map((row) => row.Zone);
  await expect.poll(zones).toContain('load texture');
  await viewer.limitToSelection();
  await expect.poll(zones).not.toContain('load texture');
  await expect.poll(() => zones()).toContain('physics');

  await viewer.openPanel('Info');
  await expect
    .poll(() => factsOf(viewer.panel.getByRole('region', { name: 'Selection' })))
    .toMatchObject({ Length: '16.0 ms', Frames: '1', Messages: '2' });

  await viewer.start(`panel=bookmarks&range=${MS},${2 * MS}`);
  await viewer.page.keyboard.press('b');
  await viewer.grid('Bookmarks').waitFor();
  await viewer.start(`panel=bookmarks&range=${3 * MS},${4 * MS}&limit=1`);
  await viewer.panel.getByText('No bookmarks within the selection').waitFor();
});

test('a trace without samples says how to record them', async () => {
  await viewer.start('panel=samples');
  await expect.poll(() => viewer.panel.textContent()).toContain('lapse record --sample');
});

test('the trace and its processes are described', async () => {
  await viewer.start('panel=info');
  await expect
    .poll(() => factsOf(viewer.panel))
    .toMatchObject({
      Processes: '2',
      'Lost zones': '12',
      Host: 'testhost',
      'Command line': 'game --level 3',
      About: HOSTILE,
    });
});
