/** The header, the frame bar, the timeline and the details, on the trace of tests/server/fixture.h. */
import { beforeAll, describe, expect, test } from 'vitest';
import { DAY } from '../src/base/format';
import { useSession } from './support/session';
import { boxOf, HOSTILE, matching, MS, US, type Viewer } from './support/viewer';

/** Where frame 3 begins, and where the frames end. */
const [F3, END] = [48 * MS, 3240 * MS];

const session = useSession();
let viewer: Viewer;

beforeAll(async () => {
  viewer = await session.view([session.writeFixture('game.lapse')]);
});

test('the header has the facts, and lost data is in plain sight', async () => {
  await viewer.go();
  await expect.poll(() => viewer.header.textContent()).toContain('game2023-11-14 22:13');
  await viewer.expectHeader({
    Frames: '200',
    Zones: '3,653',
    Trace: '3.26 s',
    View: '3.33 s',
    Timer: '10 ns',
    'Zone cost': '25 ns',
  });
  const banner = viewer.page.getByRole('note');
  await expect.poll(() => banner.textContent()).toMatch(/^12 zones and 5 events lost.*SIGSEGV/);
  await banner.getByRole('button', { name: 'warnings' }).click();
  await expect
    .poll(() => viewer.panel.textContent())
    .toContain(`Zone "${HOSTILE}" ended before its child`);
});

describe('the frame bar', () => {
  async function barAt(number: number, count = 200): Promise<[number, number]> {
    const { x, y, width, height } = await boxOf(viewer.canvas('Frame times'));
    return [x + ((number + 0.4) / count) * width, y + height - 6];
  }

  test('leads to the slow frame, and to why, in two clicks', async () => {
    await viewer.go();
    await viewer.expectTooltip(await barAt(120), 'Frame 120', {
      Time: '56.0 ms',
      Start: '1.920 000 s',
    });
    await viewer.page.mouse.click(...(await barAt(120)));
    await viewer.expectDetails('Frame 120', { 'Typical frame': '16.0 ms', Difference: '+40.0 ms' });
    await viewer.expectHeader({ View: '62.7 ms' });
    await expect
      .poll(() => viewer.linesOf('Why it took longer'))
      .toEqual(['load texture | +40.0 ms']);
    await viewer.details.getByRole('button', { name: 'load texture +40.0 ms' }).click();
    await viewer.expectDetails('load texture', { Text: 'castle.png', Start: '1.934 000 000 s' });
  });

  test('colours frames by budgets that can be changed, and that last', async () => {
    await viewer.go();
    const colorOf = async (number: number) =>
      viewer.colorAt(viewer.canvas('Frame times'), await barAt(number));
    await expect.poll(() => colorOf(120)).toBe(await viewer.themeColor('budget-3'));
    await expect.poll(() => colorOf(60)).toBe(await viewer.themeColor('budget-1'));
    const setBudget = async (rate: string) => {
      await viewer.button('Settings').click();
      await viewer.page.getByRole('textbox', { name: 'On budget' }).fill(rate);
      // The settings are read first, and then written.
      const saved = viewer.page.waitForResponse(/api\/memo.*version=/);
      await viewer.page.keyboard.press('Enter');
      await saved;
      await viewer.page.reload();
      await viewer.settled();
    };
    await setBudget('90');
    await expect.poll(() => colorOf(60)).toBe(await viewer.themeColor('budget-2'));
    await setBudget('59');
  });

  test('steps to the worst, next and previous frame, and selects by dragging', async () => {
    await viewer.go();
    await viewer.button('Worst frame').click();
    await viewer.expectDetails('Frame 120');
    await viewer.button('Next frame').click();
    await viewer.expectDetails('Frame 121', { Start: '1.976 000 000 s' });
    await viewer.page.keyboard.press('q');
    await viewer.expectDetails('Frame 120');
    await viewer.drag(await barAt(10), await barAt(19));
    await viewer.expectDetails('Selected range', {
      From: '0.160 000 000 s',
      To: '0.320 000 000 s',
    });
  });

  test('zooms and pans by itself', async () => {
    await viewer.go();
    const [x, y] = await barAt(100);
    await viewer.page.mouse.move(x, y);
    await viewer.page.mouse.wheel(0, -2000);
    await viewer.expectTooltip([x + 20 * 24, y], 'Frame 120');
    await viewer.page.mouse.wheel(240, 0);
    await viewer.expectTooltip([x + 10 * 24, y], 'Frame 120');
    await viewer.expectHeader({ View: '3.33 s' });
    await viewer.page.reload();
  });

  test('shows the worst of a group when frames are too many', async () => {
    await viewer.page.setViewportSize({ width: 800, height: 1300 });
    await viewer.go();
    await viewer.expectTooltip(await barAt(121), 'Frame 120', { 'Worst of': '2 frames' });
    await viewer.page.setViewportSize({ width: 1500, height: 1300 });
  });

  test('offers each frame set', async () => {
    await viewer.go();
    await viewer.page.getByRole('combobox', { name: 'Frame set' }).selectOption('Audio (audio)');
    await viewer.expectHeader({ Frames: '50' });
    await viewer.button('Worst frame').click();
    await viewer.expectDetails('Frame 0', { Start: '0.100 000 000 s' });
  });
});

describe('tooltips', () => {
  test('tell about zones, under their run-time names, and frames', async () => {
    const x = await viewer.show(F3, 16 * MS);
    await viewer.expectTooltip([x(F3 + 1350 * US), await viewer.zoneY('main', 3)], 'collide', {
      Time: '100 µs',
      Value: '1',
      Text: 'odd',
      Function: 'define_sites',
      Source: matching(/fixture\.c:\d+$/),
    });
    const y = await viewer.zoneY('main', 2);
    await viewer.expectTooltip([x(F3 + 2 * MS), y], 'physics', {
      'Self time': '2.00 ms',
      'Less overhead': '3.00 ms',
    });
    await viewer.expectTooltip([x(F3 + 4500 * US), y], 'ui');
    await viewer.expectTooltip([x(F3 + 7500 * US), y], HOSTILE, { Text: HOSTILE });
    await viewer.expectTooltip([x(F3 + MS), (await boxOf(viewer.timeline)).y + 32], 'Frame 3', {
      Time: '16.0 ms',
    });
  });

  test('tell who holds a lock, who waits, and where', async () => {
    const x = await viewer.show(F3, 16 * MS);
    const [main, worker] = [await viewer.lockY('main'), await viewer.lockY('worker')];
    await viewer.expectTooltip([x(F3 + 2200 * US), main], 'queue', {
      State: 'Holding',
      'Declared at': matching(/fixture\.c:/),
    });
    await viewer.expectTooltip([x(F3 + 2700 * US), main], 'queue', {
      State: 'Holding, blocks others',
      Blocks: 'worker',
    });
    await viewer.expectTooltip([x(F3 + 2700 * US), worker], 'queue', {
      State: 'Waiting',
      Time: '500 µs',
      'Held by': 'main',
      'Held at': matching(/^physics, fixture/),
    });
  });

  test('tell about messages, plots, values and memory', async () => {
    const x = await viewer.show(F3, 16 * MS);
    const at = async (time: number, row: string): Promise<[number, number]> => [
      x(F3 + time),
      (await boxOf(viewer.row(row).last())).y + 6,
    ];
    await viewer.expectTooltip(await at(7500 * US, 'main'), HOSTILE, { Kind: 'error' });
    await viewer.expectTooltip(await at(9 * MS, 'main'), 'vsync', { Kind: 'instant' });
    await viewer.expectTooltip(await at(10 * MS, 'entities'), 'entities', { Value: '103' });
    await viewer.expectTooltip(await at(10 * MS, HOSTILE), HOSTILE, { Value: '6 %' });
    await viewer.expectTooltip(await at(10 * MS, 'mode'), 'mode', {
      Value: expect.stringContaining('explore'),
    });
    await viewer.expectTooltip(await at(5 * MS, 'Memory'), 'Memory', {
      Value: '1.27 KiB (1,300 B)',
    });
  });

  test('tell about suspended spans, gaps, ends, crashes and unfinished zones', async () => {
    let x = await viewer.show(END, 21 * MS);
    const y = await viewer.zoneY('worker', 0);
    await viewer.expectTooltip([x(END + 20 * MS), y], 'Ended');
    await viewer.expectTooltip([x(END + 15 * MS), await viewer.zoneY('spans', 0)], 'download');
    await viewer.expectTooltip([x(END + 15 * MS), await viewer.zoneY('main', 0)], 'shutdown');
    await expect.poll(() => viewer.tooltip.textContent()).toContain('Unfinished');
    x = await viewer.show(1000 * MS, 1100 * MS, 'filter=mixer');
    const mixer = await viewer.zoneY('mixer', 0);
    await viewer.expectTooltip([x(1300 * MS), mixer], 'Recording was suspended', {
      Time: '400 ms',
    });
    await viewer.expectTooltip([x(1700 * MS), mixer], /^Data was lost/, {
      'Zones and events lost': '17',
    });
    await viewer.expectTooltip([x(1870 * MS), mixer], /^The thread waited/, { Time: '50.0 ms' });
    await viewer.expectTooltip([x(2000 * MS), mixer], 'Crashed', {
      Signal: '11',
      'Open zones': 'mix',
    });
  });
});

describe('moving about', () => {
  test('the wheel zooms about the pointer, and a drag pans', async () => {
    const x = await viewer.show(F3, 16 * MS);
    const [left, y] = [Math.round(x(F3 + 4 * MS)), await viewer.zoneY('main', 0)];
    await viewer.page.mouse.move(left, y);
    await viewer.page.mouse.wheel(0, -400 * Math.LN2);
    await viewer.expectHeader({ View: '8.00 ms' });
    await expect.poll(async () => (await viewer.viewInUrl()).begin / MS).toBeCloseTo(50, 1);
    await viewer.drag([x(F3 + 8 * MS), y], [left, y]);
    await expect.poll(async () => (await viewer.viewInUrl()).begin / MS).toBeCloseTo(52, 1);
  });

  test('a pinch zooms', async () => {
    await viewer.show(F3, 16 * MS);
    const [touch, y] = [
      await viewer.page.context().newCDPSession(viewer.page),
      await viewer.zoneY('main', 0),
    ];
    const fingers = (apart: number) => [
      { x: 400, y, id: 0 },
      { x: 400 + apart, y, id: 1 },
    ];
    await touch.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(100) });
    await touch.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(400) });
    await touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await viewer.expectHeader({ View: '4.00 ms' });
  });

  test('W, A, S and D zoom and pan', async () => {
    for (const [key, field, sign] of [
      ['w', 'span', -1],
      ['s', 'span', 1],
      ['a', 'begin', -1],
      ['d', 'begin', 1],
    ] as const) {
      const before = { begin: 1000 * MS, span: 16 * MS };
      await viewer.show(before.begin, before.span);
      await viewer.page.keyboard.press(key);
      await expect
        .poll(async () => Math.sign((await viewer.viewInUrl())[field] - before[field]))
        .toBe(sign);
    }
  });

  test('small zones merge into a band, and double clicks lead from it down to one', async () => {
    let x = await viewer.show(0, 1000 * MS);
    const y = await viewer.zoneY('main', 3);
    await viewer.expectTooltip([x(F3 + 2 * MS), y], '10 zones, too small to draw', {
      Span: '2.80 ms',
      Longest: 'collide',
    });
    await viewer.page.mouse.dblclick(x(F3 + 2 * MS), y);
    await viewer.expectHeader({ View: '3.14 ms' });
    x = await viewer.show(F3, 16 * MS);
    await viewer.page.mouse.dblclick(x(F3 + 1350 * US), y);
    await viewer.expectHeader({ View: '112 µs' });
    await viewer.expectDetails('collide', { Value: '1' });
  });

  test('Back returns to the last view, and a reload keeps view and selection', async () => {
    const x = await viewer.show(F3, 16 * MS, 'panel=locks');
    await viewer.page.mouse.dblclick(x(F3 + 10 * MS), await viewer.zoneY('main', 1));
    await expect.poll(async () => (await viewer.viewInUrl()).span).toBe(8960 * US);
    await viewer.page.reload();
    await viewer.expectDetails('render', { Start: '0.054 000 000 s' });
    await viewer.expectHeader({ View: '8.96 ms' });
    await viewer.grid('Locks').waitFor();
    await viewer.page.goBack();
    await viewer.expectHeader({ View: '16.0 ms' });
  });

  test('a drag along the ruler selects a range', async () => {
    const x = await viewer.show(F3, 16 * MS);
    const y = (await boxOf(viewer.timeline)).y + 10;
    await viewer.drag([x(F3 + 500 * US), y], [x(F3 + 4200 * US), y]);
    await viewer.expectDetails('Selected range', {
      Time: matching(/^3\.(69|70|71) ms/),
    });
    await expect
      .poll(() => viewer.linesOf('Most self time'))
      .toEqual(
        ['job | 2.', 'physics | 2.00 ms', 'collide | 1.00 ms', 'update | ', 'script | '].map(
          (start): unknown => expect.stringContaining(start),
        ),
      );
    await viewer.page.keyboard.press('Escape');
    await viewer.expectDetails('Overview');
  });
});

describe('details', () => {
  test('show a zone with its family, messages and source, and lead on', async () => {
    const x = await viewer.show(F3, 16 * MS);
    const y = await viewer.zoneY('main', 1);
    await viewer.page.mouse.click(x(F3 + 5500 * US), y);
    await viewer.expectDetails('update', {
      Time: '6.00 ms 6,000,000 ns',
      Thread: 'main',
      'Zones inside': '12',
    });
    await viewer.page.mouse.move(0, 0);
    await expect
      .poll(() => viewer.colorAt(viewer.timeline, [x(F3 + 6 * MS) - 1.5, y]))
      .toBe(await viewer.themeColor('text'));
    await expect
      .poll(() => viewer.linesOf('Children'))
      .toEqual(['physics | 3.00 ms | 50.0 %', 'script | 1.00 ms | 16.7 %']);
    await expect.poll(() => viewer.linesOf('Parents')).toEqual(['frame | 15.0 ms']);
    await expect.poll(() => viewer.linesOf('Messages')).toEqual(['Frame 3 begins | +5.00 ms']);
    await expect
      .poll(() => viewer.details.locator('[aria-current=true]').textContent())
      .toContain('SITE(f, "update", 0)');

    await viewer.button('First child').click();
    await viewer.expectDetails('physics', { Start: '0.049 000 000 s' });
    await viewer.page.keyboard.press('ArrowRight');
    await viewer.expectDetails('physics', { Start: '0.065 000 000 s' });
    await viewer.button('Parent').click();
    await viewer.expectDetails('update', { Start: '0.064 000 000 s' });
    await viewer.button('Zoom to zone').click();
    await viewer.expectHeader({ View: '6.72 ms' });
  });

  test("a child's bar makes those children stand out on the timeline", async () => {
    const x = await viewer.show(F3, 32 * MS);
    const y = await viewer.zoneY('main', 2);
    const colors = () =>
      Promise.all(
        [3900, 19_900].map((us) => viewer.colorAt(viewer.timeline, [x(F3 + us * US), y])),
      );
    const [plain] = await colors();
    await viewer.page.mouse.click(x(F3 + 5500 * US), await viewer.zoneY('main', 1));
    await viewer.details.getByRole('button', { name: /^physics/ }).hover();
    await expect.poll(colors).toEqual([plain, expect.not.stringMatching(plain ?? '')]);
  });
});

test('rows are grouped by process, and collapse, pin, move and filter', async () => {
  await viewer.go();
  const first = async (count: number) => (await viewer.rowNames()).slice(0, count);
  await expect.poll(() => first(4)).toEqual(['game', 'main', HOSTILE, 'worker']);
  await viewer.row('worker').locator('.row-title').dragTo(viewer.row('main'));
  await expect.poll(() => first(3)).toEqual(['game', 'worker', 'main']);
  await viewer.button('worker').press('Alt+ArrowDown');
  await expect.poll(() => first(3)).toEqual(['game', 'main', 'worker']);
  await viewer.button('Pin', viewer.row('loader')).press('Enter');
  await viewer.button('game').click();
  await expect.poll(() => first(9)).toEqual(['loader', 'game', 'audio', 'mixer', 'Audio']);
  await viewer.button('game').click();
  await viewer.page.getByRole('searchbox', { name: 'Filter threads' }).fill('WORK');
  await expect.poll(() => first(9)).toEqual(['loader', 'game', 'worker']);
  await expect.poll(() => viewer.page.url()).toContain('filter=WORK');
  await viewer.page.reload();
  await expect.poll(() => first(9)).toEqual(['loader', 'game', 'worker']);
});

test('three days into a trace, zones of one nanosecond are apart, also on a dense screen', async () => {
  const far = await session.view([session.writeFixture('far.lapse', 'far')], {
    deviceScaleFactor: 2,
    viewport: { width: 1200, height: 600 },
  });
  const x = await far.show(3 * DAY - 3, 8);
  const y = await far.zoneY('main', 1);
  await far.expectTooltip([x(3 * DAY + 2.5), y], 'tick', {
    Time: '1 ns',
    Start: '3d 0:00:00.000 000 002',
  });
  await expect
    .poll(() => far.colorAt(far.timeline, [x(3 * DAY + 1.5), y]))
    .toBe(await far.themeColor('canvas'));
  await expect
    .poll(() => far.timeline.getAttribute('width'))
    .toBe(String(2 * (await boxOf(far.timeline)).width));
  await far.page.getByText('Profiler overhead 25 ns').waitFor();
  await far.page.getByText('Timer resolution 10 ns').waitFor();
});

test('rows that are slow to read show progress, can be cancelled, and read on', async () => {
  const series = '**/api/timeline/series*';
  await viewer.page.route(series, () => undefined);
  await viewer.page.route('**/api/progress*', (route) =>
    route.fulfill({ json: { fraction: 0.25 } }),
  );
  await viewer.page.goto(viewer.url);
  const timeline = viewer.page.getByRole('region', { name: 'Timeline' });
  await viewer.page.getByLabel('Scroll the rows').evaluate((rows) => (rows.scrollTop = 1e6));
  await expect.poll(() => timeline.getByRole('progressbar').getAttribute('value')).toBe('0.25');

  const cancelled = viewer.page.waitForRequest('**/api/cancel*');
  await timeline.getByRole('button', { name: 'Cancel' }).click();
  await cancelled;
  await expect.poll(() => timeline.getAttribute('aria-busy')).toBe('false');

  await viewer.page.unrouteAll();
  const answered = viewer.page.waitForResponse(series);
  await timeline.getByRole('button', { name: 'Read on' }).click();
  expect((await answered).status()).toBe(200);
  expect(await timeline.textContent()).not.toContain('Read on');
});
