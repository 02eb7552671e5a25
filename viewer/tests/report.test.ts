/** lapse report, and the viewer's button for it. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { findingsOn, scrollToTimeline, SLOW_FRAME, testReport } from './reports';
import { built, runLapse } from './support/lapse';
import { useSession } from './support/session';
import { boxOf, MS, type Viewer } from './support/viewer';

const session = useSession();

testReport(session);

function write(trace: string, ...words: string[]): string {
  runLapse(session.folder, 'report', trace, '-fo', 'made.html', ...words);
  return 'made.html';
}

/** All that the page holds of the trace. */
const contentOf = (page: string): string =>
  [
    ...readFileSync(join(session.folder, page), 'utf8').matchAll(
      /^<script type="application\/zlib".*?>(.*)</gm,
    ),
  ]
    .map(([, packed = '']) => inflateSync(Buffer.from(packed, 'base64')).toString())
    .join('\n');

const leftOutOf = async (report: Viewer) => (await findingsOn(report, 'Left out')).join();

test('what is private goes in only on request', () => {
  const trace = join(session.folder, 'now.lapse');
  const secrets = ['testhost', '--level 3', '#include', session.folder];
  const found = (...flags: string[]) => {
    const content = contentOf(
      write(trace, '--compare', trace, '--source-map', `=${built('')}`, ...flags),
    );
    return secrets.filter((secret) => content.includes(secret));
  };
  expect(found()).toEqual([]);
  expect(found('--with-host')).toEqual(['testhost']);
  expect(found('--with-arguments')).toEqual(['--level 3']);
  expect(found('--with-sources')).toContain('#include');
});

test('and so do frame images', async () => {
  vi.stubEnv('LAPSE_CLOCK', 'manual');
  runLapse(session.folder, 'record', '-o', 'gpu.lapse', '--', built('tests/viewer/gpu_program'));
  vi.unstubAllEnvs();
  expect(contentOf(write('gpu.lapse'))).not.toContain('"jpeg"');
  const report = await session.open(write('gpu.lapse', '--with-images'));
  await report.page.getByRole('article').getByRole('button', { name: 'Frame' }).first().click();
  await report.details.getByRole('img', { name: 'Image of frame' }).waitFor();
  await report.close();
});

test('every panel has the rows that the viewer has', async () => {
  session.writeProfiled('sampled.lapse');
  const panels = {
    'now.lapse': {
      statistics: 'Statistics',
      tree: 'Call tree',
      frames: 'Causes',
      messages: 'Messages',
      locks: 'Longest waits',
      memory: 'Allocations',
      imbalance: 'Imbalance',
    },
    'sampled.lapse': { samples: 'Functions', 'samples&samples=lines': 'Lines', waits: 'Waits' },
  };
  for (const [trace, tables] of Object.entries(panels)) {
    const [viewer, report] = [await session.view([trace]), await session.open(write(trace))];
    for (const [panel, table] of Object.entries(tables)) {
      for (const page of [viewer, report]) await page.go(`panel=${panel}`);
      await viewer.grid(table).getByRole('row').nth(1).waitFor();
      await report.expectRows(table, (await viewer.rowsOf(table)).slice(0, 5));
    }
    await Promise.all([viewer.close(), report.close()]);
  }
});

test('a trace with too much of everything still fits, and the report says what it lacks', async () => {
  const noise = (seed: string) => createHash('sha512').update(seed).digest('base64');
  const events = Array.from({ length: 60_000 }, (_, i) => {
    const [ts, dur] = [
      i * 100 + (noise(`${i}`).charCodeAt(0) % 40) + ((i * 7919) % 1000) / 1000,
      1 + ((i * i) % 49_999) / 1000,
    ];
    return {
      ph: 'X',
      pid: 1,
      tid: i % 400,
      ts,
      dur,
      name: `</script>${noise(`site ${i % 9001}`).repeat(2)}`,
    };
  });
  writeFileSync(join(session.folder, 'much.json'), JSON.stringify(events));
  const page = write('much.json', '--max-size', '1M');
  expect(statSync(join(session.folder, page)).size).toBeLessThanOrEqual(2 ** 20);
  const report = await session.open(page);
  await expect
    .poll(() => leftOutOf(report))
    .toMatch(
      /256 of the 400 threads.*sites by self time has the first \d+ of 9,001.*merges what is shorter than/,
    );
  await report.expectRows('Statistics', [{ Zone: expect.stringMatching(/^<\/script>/) }]);
  await report.close();
});

test('the viewer exports its selection', async () => {
  const viewer = await session.view(['now.lapse']);
  await viewer.go(`range=${SLOW_FRAME - 32 * MS},${SLOW_FRAME + 56 * MS}`);
  await viewer.button('Export a report').click();
  await viewer.page.getByRole('checkbox', { name: 'Include host names' }).check();
  const download = viewer.page.waitForEvent('download');
  await viewer.button('Export').click();
  expect((await download).suggestedFilename()).toBe('game.html');
  await (await download).saveAs(join(session.folder, 'part.html'));
  await viewer.close();

  expect(contentOf('part.html')).toContain('testhost');
  const report = await session.open('part.html');
  await expect
    .poll(async () => (await findingsOn(report, 'Worst frames'))[0])
    .toMatch(/^Of 3 frames/);
  await scrollToTimeline(report);
  expect(await report.viewInUrl()).toEqual({ begin: SLOW_FRAME - 32 * MS, span: 88 * MS });
  const { x, width } = await boxOf(report.timeline);
  await report.expectTooltip([x + 0.8 * width, await report.zoneY('main', 2)], 'load texture');
  await report.go(`view=0,0,${100 * MS}`);
  await report.page.getByText('The report has only 1.888 000 s to 1.976 000 s').waitFor();
  await report.close();
});

test('bad wishes are refused by their cause', () => {
  const refusals = [
    [['--max-size', '10K'], 'a size from 1M to 256M'],
    [['--from', '1h'], 'the range has nothing of the trace'],
    [['--compare', 'nowhere.lapse'], 'nowhere.lapse'],
  ] as const;
  for (const [words, cause] of refusals) expect(() => write('now.lapse', ...words)).toThrow(cause);
  expect(() => runLapse(session.folder, 'report', 'now.lapse')).toThrow('-o report.html');
  expect(() => runLapse(session.folder, 'report', 'now.lapse', '-o', 'report.html')).toThrow(
    'exists',
  );
});
