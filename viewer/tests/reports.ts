/** A report opened from a file, for each browser to run. On the trace of tests/server/fixture.h. */
import { beforeAll, expect, test } from 'vitest';
import { runLapse } from './support/lapse';
import type { useSession } from './support/session';
import { boxOf, HOSTILE, MS, US, type Viewer } from './support/viewer';

export const SLOW_FRAME = 120 * 16 * MS;

export const findingsOn = (report: Viewer, topic: string): Promise<string[]> =>
  report.page
    .getByRole('article', { name: 'Findings' })
    .getByRole('region', { name: topic })
    .locator('p')
    .allTextContents();

export async function scrollToTimeline(report: Viewer): Promise<void> {
  await report.page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await report.settled();
}

export function testReport(session: ReturnType<typeof useSession>): void {
  let report: Viewer;
  const expectFinding = (topic: string, words: string) =>
    expect.poll(async () => (await findingsOn(report, topic)).join('\n')).toContain(words);

  beforeAll(async () => {
    const [trace, base] = [
      session.writeFixture('now.lapse'),
      session.writeFixture('old.lapse', 'faster'),
    ];
    runLapse(session.folder, 'report', trace, '--compare', base, '-o', 'report.html');
    report = await session.open('report.html');
  });

  test('a report leads with its findings', async () => {
    await report.start();
    await expectFinding(
      'Worst frames',
      'Frame 120 at 1.920 s took 56.0 ms, 40.0 ms more than a typical one.',
    );
    await expectFinding('Worst frames', 'load texture');
    await expectFinding('Hottest code', 'render (1.40 s');
    await expectFinding('Contention', 'Threads waited 100 ms in all for queue');
    await expectFinding('Contention', 'worker behind main');
    await expectFinding('Leaks', '19.5 KiB in 200 blocks');
    await expectFinding('Leaks', 'physics allocated 19.5 KiB');
    await expectFinding('Comparison', 'collide');
    await expectFinding('Warnings', HOSTILE);
    await expectFinding('Left out', 'source text, command lines, host names and frame images');
  });

  test('its worst frame is a click away, in full detail', async () => {
    await report.start();
    await report.page.getByRole('article').getByRole('button', { name: 'Frame 120' }).click();
    await report.expectDetails('Frame 120', { 'Typical frame': '16.0 ms' });
    const { y, height } = await boxOf(report.timeline);
    expect(y + height).toBeLessThan(report.page.viewportSize()?.height ?? 0);

    await report.start(`view=${SLOW_FRAME + MS},0,${500 * US}`);
    await scrollToTimeline(report);
    const { x, width } = await boxOf(report.timeline);
    const collide: [number, number] = [x + 0.7 * width, await report.zoneY('main', 3)];
    await report.expectTooltip(collide, 'collide', { Time: '100 µs' });
    await report.page.mouse.click(...collide);
    await report.expectDetails('collide', { Start: '1.921 300 000 s', Thread: 'main' });
  });

  test('its statistics sort and filter, and its flame graph narrows', async () => {
    await report.start();
    await scrollToTimeline(report);
    await report.openPanel('Statistics');
    await report.grid('Statistics').getByText('Count', { exact: true }).click();
    await report.expectRows('Statistics', [{ Zone: 'collide', Count: '2,000' }]);
    await report.page.getByRole('searchbox', { name: 'Filter zones' }).fill('<IMG');
    await report.expectRows('Statistics', [{ Zone: HOSTILE }]);

    await report.openPanel('Flame graph');
    await report.settled();
    const { x, y } = await boxOf(report.canvas('Flame graph'));
    await report.expectTooltip([x + 20, y + 10], 'frame', { Count: '200' });
    await report.page.mouse.click(x + 20, y + 10);
    await report.button('frame', report.panel).waitFor();
    await report.settled();
    await report.expectTooltip([x + 25, y + 12], 'render', { Total: '1.64 s' });
  });
}
