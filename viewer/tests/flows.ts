/** What people do most, for each browser to run. On the trace of tests/server/fixture.h. */
import { beforeAll, expect, test } from 'vitest';
import type { useSession } from './support/session';
import { boxOf, MS, US, type Viewer } from './support/viewer';

const F3 = 48 * MS;

/** Buttons, fields and headings of columns that lie outside the window, or that their part cuts. */
function findCutOff(): string[] {
  const parts = document.querySelectorAll('button, select, input, [role=columnheader], header dd');
  return [...parts].flatMap((part) => {
    const { left, right, width } = part.getBoundingClientRect();
    const room = (part.closest('.table, .toolbar') ?? document.body).getBoundingClientRect();
    const isCut =
      (part.scrollWidth > part.clientWidth + 1 && part.role === 'columnheader') ||
      left < room.left - 1 ||
      right > Math.min(room.right, innerWidth) + 1;
    return width > 0 && isCut ? [part.ariaLabel ?? part.textContent] : [];
  });
}

export function testMainFlows(
  session: ReturnType<typeof useSession>,
  sizes: [number, number][],
): void {
  let viewer: Viewer;
  const press = async (...keys: string[]) => {
    for (const key of keys) await viewer.page.keyboard.press(key);
  };
  const back = () => viewer.page.evaluate(() => history.back());

  beforeAll(async () => {
    session.writeFixture('before.lapse', 'faster');
    viewer = await session.view([session.writeFixture('game.lapse')]);
  });

  test('from the worst frame to its cause, with its source', async () => {
    await viewer.start();
    await viewer.expectHeader({ Frames: '200', Zones: '3,653' });
    await press('x');
    await viewer.expectDetails('Frame 120', { Difference: '+40.0 ms' });
    await viewer.details.getByRole('button', { name: 'load texture +40.0 ms' }).click();
    await viewer.expectDetails('load texture', { Text: 'castle.png' });
    await viewer.details.getByText('SITE(f, "load texture", 0)').waitFor();
  });

  test('the timeline is drawn, tells, zooms and selects', async () => {
    await viewer.page.goto('about:blank');
    const x = await viewer.show(F3, 16 * MS);
    const spot: [number, number] = [
      Math.round(x(F3 + 3900 * US)),
      Math.round(await viewer.zoneY('main', 2)),
    ];
    expect(await viewer.colorAt(viewer.timeline, spot)).not.toBe(await viewer.themeColor('canvas'));
    await viewer.expectTooltip(spot, 'physics', { 'Self time': '2.00 ms' });
    await viewer.page.mouse.click(...spot);
    await press('f');
    await viewer.expectHeader({ View: '3.36 ms' });
    await viewer.page.mouse.wheel(0, 100);
    await expect.poll(async () => (await viewer.viewInUrl()).span).toBeGreaterThan(3.4 * MS);
    await press('Escape');
    const ruler = Math.round((await boxOf(viewer.timeline)).y + 10);
    await viewer.drag([400, ruler], [600, ruler]);
    await viewer.expectDetails('Selected range');
  });

  test('after a search the first call has the focus, also for a run-time name', async () => {
    await viewer.start();
    await viewer.search('ui');
    await viewer.expectPanel({ Count: '100' });
    await viewer.expectRowCount('Zones', 100);
    await press('ArrowDown', 'Enter');
    await viewer.expectDetails('ui', { Start: '0.052 000 000 s' });
  });

  test('a row of SQL or Frames leaves the selection that the panel is limited to', async () => {
    const range = `${F3},${F3 + 64 * MS}`;
    await viewer.start(`panel=sql&range=${range}&limit=1`);
    await viewer.button('Run').click();
    await viewer.clickRow('Result', '15000000');
    await viewer.expectHeader({ View: '16.8 ms' });
    await viewer.openPanel('Frames');
    await viewer.clickRow('Slowest frames', 'Frame 5');
    await viewer.expectDetails('Frame 5');
    await press('e');
    await viewer.expectDetails('Frame 6');
    await viewer.expectRowCount('Slowest frames', 4);
    await viewer.expectInUrl('range', range);
    await press('Escape');
    await viewer.expectDetails('Selected range', { From: '0.048 000 000 s' });
  });

  test('panels keep their brush, group, query and place while another is open', async () => {
    await viewer.start('panel=sql');
    await viewer.page.getByRole('textbox', { name: 'SQL' }).fill('SELECT random() AS n');
    await viewer.button('Run').click();
    await viewer.expectRowCount('Result', 1);
    const result = await viewer.rowsOf('Result');
    await viewer.openPanel('Memory');
    await viewer.page.getByRole('combobox', { name: 'Rows' }).selectOption('By call stack');
    await viewer.search('collide');
    await viewer.page.getByRole('combobox', { name: 'Group by' }).selectOption('By text');
    await viewer.clickRow('Groups', 'odd');
    await viewer.expectRowCount('Zones', 1000);
    await viewer.canvas('Histogram').press('ArrowRight');
    await viewer.settled();
    await viewer.grid('Zones').press('End');
    await expect.poll(async () => (await viewer.rowsOf('Zones')).at(-1)?.Start).toBe('3.227 700 s');

    await viewer.openPanel('SQL');
    await viewer.settled();
    expect(await viewer.rowsOf('Result')).toEqual(result);
    await viewer.openPanel('Memory');
    await viewer.grid('Allocations').getByText('Allocated in').waitFor();
    await viewer.openPanel('Find zone');
    await viewer.button('List all').waitFor();
    await viewer.expectRowCount('Zones', 1000);
    await viewer.grid('Zones').getByText('3.227 700 s').click({ trial: true });
  });

  test('Esc drops what was typed', async () => {
    await viewer.start('panel=compare');
    const field = viewer.page.getByRole('textbox', { name: 'Earlier trace' });
    await field.fill('missing.lapse');
    await press('Escape');
    await expect.poll(() => field.inputValue()).toBe('');
    await viewer.button('Settings').click();
    await viewer.page.getByRole('textbox', { name: 'On budget' }).fill('90');
    await press('Escape');
    await viewer.button('Settings').click();
    expect(await viewer.page.getByRole('textbox', { name: 'On budget' }).inputValue()).toBe('59');
  });

  test('Space presses a control that Tab has reached, and not one that was clicked', async () => {
    await viewer.start(`range=${F3},${F3 + 16 * MS}`);
    const limit = viewer.page.getByRole('checkbox', { name: 'Limit to selection' });
    await limit.click();
    await press('Space');
    expect(await limit.isChecked()).toBe(true);
    await viewer.button('main').click();
    await press('Space');
    expect(await viewer.button('main').getAttribute('aria-expanded')).toBe('false');
    await viewer.button('main').click();
    await press('Tab', 'Shift+Tab', 'Space');
    await expect.poll(() => viewer.button('main').getAttribute('aria-expanded')).toBe('false');
  });

  test('Back takes one step at a time, and leaves pins alone', async () => {
    await viewer.start();
    await press('x', 'e', 'e');
    await viewer.expectDetails('Frame 122');
    await viewer.details.getByRole('button', { name: /^render/ }).click();
    await viewer.clickRow('Zones', '48.0 ms');
    await press('r');
    await viewer.button('Pin', viewer.row('worker')).press('Enter');
    await viewer.expectInUrl('range', `${1926 * MS},${1974 * MS}`);
    await back();
    await viewer.expectInUrl('frame', '122');
    await viewer.expectDetails('render');
    await back();
    await viewer.expectDetails('Frame 122');
    await back();
    await viewer.grid('Statistics').waitFor();
    for (const title of ['Frame 121', 'Frame 120', 'Overview']) {
      await back();
      await viewer.expectDetails(title);
    }
    expect((await viewer.rowNames())[0]).toBe('worker');
    await viewer.page.reload();
    await expect.poll(async () => (await viewer.rowNames())[0]).toBe('worker');
  });

  test.each(sizes)('no button or column falls off a window of %d by %d', async (width, height) => {
    await viewer.page.setViewportSize({ width, height });
    await viewer.start('base=before.lapse');
    await viewer.search('collide');
    await viewer.page.getByRole('combobox', { name: 'Group by' }).selectOption('By text');
    await viewer.clickRow('Zones', 'even');
    const panels = await viewer.page.getByRole('tab').allTextContents();
    expect(panels).toEqual(expect.arrayContaining(['Statistics', 'Compare', 'Info']));
    for (const name of panels) {
      await viewer.openPanel(name);
      await viewer.settled();
      expect(await viewer.page.evaluate(findCutOff), name).toEqual([]);
    }
  });
}
