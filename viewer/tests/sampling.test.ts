/** Stacks, samples and switches: on the trace of tests/profiles/profiled.h, and on a real program. */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { built } from './support/lapse';
import { useSession } from './support/session';
import {
  boxOf,
  DEPTH_HEIGHT,
  factsOf,
  HOSTILE,
  MARKS_HEIGHT,
  matching,
  MS,
  type Viewer,
} from './support/viewer';

const [SAMPLES_HEIGHT, RUNNING_HEIGHT] = [8, 9];
const PHYSICS = `zone=2,1,${10 * MS},${50 * MS}`;

const session = useSession();
let viewer: Viewer;

beforeAll(async () => {
  session.writeProfiled('profiled.lapse');
  const lines = Array.from({ length: 50 }, (_, i) => (i === 29 ? HOSTILE : `code${i + 1}();`));
  writeFileSync(join(session.folder, 'test.c'), lines.join('\n'));
  viewer = await session.view(['profiled.lapse']);
});

async function showAll(more = '') {
  const x = await viewer.show(0, 210 * MS, more);
  await viewer.row('Core 1').waitFor();
  await viewer.settled();
  const samples = (await boxOf(viewer.row('main'))).y + MARKS_HEIGHT + 4;
  const strip = samples + SAMPLES_HEIGHT;
  return { x: (ms: number) => x(ms * MS), samples, strip, zones: strip + RUNNING_HEIGHT };
}

const currentLine = (within: Viewer['panel']) =>
  within.locator('.source [aria-current=true]').allInnerTexts();

test('the strip says when a thread ran, and the cores say where', async () => {
  const { x, strip, zones } = await showAll();
  await expect
    .poll(() => viewer.rowNames())
    .toEqual(['main', 'worker', 'Memory', 'Cores', 'Core 0', 'Core 1']);
  const colorAt = (ms: number) => viewer.colorAt(viewer.timeline, [x(ms), strip]);
  await expect.poll(() => colorAt(10)).toBe(await viewer.themeColor('state-0'));
  await expect.poll(() => colorAt(45)).toBe(await viewer.themeColor('migration'));
  await viewer.expectTooltip([x(25), strip], 'Blocked', { Time: '10.0 ms', 'Left core': '0' });
  await viewer.expectTooltip([x(75), strip], 'Preempted', { 'Ran instead': 'backup (77)' });
  await viewer.expectTooltip([x(60), strip], 'Running', { Core: '1, migrated' });

  await viewer.expectTooltip([x(30), zones + 20], 'physics', {
    Running: '25.0 ms 62.5 %',
    Blocked: '10.0 ms 25.0 %',
    Core: '0 → 1, migrated',
  });
  await viewer.expectTooltip([x(115), zones + 20], 'physics', { Core: '1' });

  const coreY = async (name: string) => (await boxOf(viewer.row(name))).y + 10;
  await viewer.expectTooltip([x(140), await coreY('Core 0')], 'worker', { Time: '40.0 ms' });
  await viewer.expectTooltip([x(75), await coreY('Core 1')], 'Other programs', {
    'First of them': 'backup (77)',
  });
  await viewer.button('Cores').click();
  await expect.poll(() => viewer.rowNames()).not.toContain('Core 0');
});

test('samples are drawn as calls inside zones, and on a thread that has none', async () => {
  const { x, zones } = await showAll();
  const at = (ms: number, depth: number): [number, number] => [x(ms), zones + depth * DEPTH_HEIGHT];
  await viewer.expectTooltip(at(35, 1), 'physics');
  await viewer.expectTooltip(at(35, 4), 'solve', { Time: 'about 10.0 ms', Samples: '10' });
  await viewer.expectTooltip(at(65, 3), HOSTILE);
  await viewer.page.mouse.click(...at(35, 3));
  await viewer.expectDetails('First sample in step');
  await viewer.page.keyboard.press('Escape');

  const worker = await boxOf(viewer.row('worker'));
  await viewer.expectTooltip([x(70), worker.y + worker.height - 10], 'work', { Samples: '40' });
});

test('a sample, the crash, a message and allocations lead to their stacks', async () => {
  const { x, samples, zones } = await showAll('panel=messages');
  await viewer.expectTooltip([x(65.5), samples], 'Sample');
  await expect.poll(() => viewer.tooltip.textContent()).toContain(`${HOSTILE}test.c:30`);
  await viewer.page.mouse.click(x(15.5), samples);
  await expect
    .poll(() => viewer.linesOf('Call stack'))
    .toEqual([
      'clampinlined | test.c:3',
      'solve | test.c:21',
      'step | test.c:12',
      'main | test.c:7',
    ]);
  await expect.poll(() => currentLine(viewer.details)).toEqual([matching(/20\.0 %.*code3\(/)]);

  const innermost = async () => (await viewer.linesOf('Call stack'))[0];
  await viewer.page.mouse.click(x(200), zones);
  await viewer.expectDetails('Crash', { Signal: '11' });
  await expect.poll(innermost).toBe('boom | test.c:38');
  await viewer.grid('Messages').getByText('hello').click();
  await expect.poll(innermost).toBe('greet | test.c:35');

  await viewer.openPanel('Memory');
  await viewer.page.getByRole('combobox', { name: 'Rows' }).selectOption('By call stack');
  await viewer.grid('Allocations').getByText('load ← main').click();
  await viewer.expectDetails('Allocations', { 'Still live': '400 B in 2 blocks' });
  await viewer.page.keyboard.press('Escape');
  await viewer.expectDetails('Overview');
});

test('a zone has its stack and its samples, alone or with its kind', async () => {
  await viewer.go(PHYSICS);
  await viewer.expectDetails('physics', { Preempted: '5.00 ms 12.5 %', Core: '0 → 1, migrated' });
  await expect
    .poll(() => viewer.linesOf('Call stack'))
    .toEqual(['step | test.c:11', 'main | test.c:7']);
  await expect
    .poll(() => viewer.linesOf('Hottest functions'))
    .toEqual(['solve | 25.0 ms | 100.0 %']);

  const expectFlame = async (depth: number, title: string, facts: Record<string, string>) => {
    await viewer.settled();
    const { x, y } = await boxOf(viewer.canvas('Flame graph'));
    await viewer.expectTooltip([x + 20, y + 10 + 18 * depth], title, facts);
  };
  await viewer.button('this zone').click();
  await viewer.page.getByRole('checkbox', { name: 'Inlined' }).check();
  await expectFlame(3, 'clamp', { Share: '80.0 %', Samples: '20' });
  await viewer.button('all of its kind').click();
  await expectFlame(2, 'solve', { Samples: '35', 'Self time': '5.00 ms' });
  await expect
    .poll(() => viewer.page.evaluate(() => location.hash))
    .toContain('samples=flame&inside=5');
  await viewer.button('Bottom up').click();
  await expectFlame(1, 'solve', { Samples: '20' });
});

test('the hottest functions and lines stand beside their source', async () => {
  await viewer.go(`panel=samples&inlined=1&range=${105 * MS},${125 * MS}`);
  await viewer.expectRows('Functions', [
    { Function: 'work', Self: '40.0 %', 'Self time': '40.0 ms' },
    { Function: HOSTILE },
    { Function: 'clamp' },
    { Function: 'solve', Self: '15.0 %', Total: '35.0 %' },
  ]);
  await viewer.grid('Functions').getByText(HOSTILE).click();
  await expect.poll(() => currentLine(viewer.panel)).toEqual([`20.0 %20.0 %30${HOSTILE}`]);
  await viewer.grid('Functions').getByText('test+0x1234').click();
  await viewer.panel.getByText('No source lines for this function').waitFor();

  await viewer.button('Lines').click();
  await viewer.page.getByRole('checkbox', { name: 'Limit to selection' }).check();
  await viewer.expectRows('Lines', [{ Line: 'test.c:22', Self: '100.0 %' }]);
  await viewer.page.getByRole('combobox', { name: 'Inside zones' }).selectOption('Inside render');
  await viewer.panel.getByText('No samples within these limits').waitFor();
});

test('samples are grouped, and a function has its instructions', async () => {
  await viewer.go('panel=samples&samples=threads');
  await viewer.expectRows('Threads', [{ Thread: 'main', Self: '60.0 %' }, { Thread: 'worker' }]);

  const inFolder = { cwd: session.folder };
  const source = resolve('../tests/code/programs/hot.c');
  execFileSync('gcc', ['-O2', '-g', source, '-o', 'hot'], inFolder);
  execFileSync(built('lapse'), ['record', '-qo', 'hot.lapse', '--sample', './hot'], inFolder);
  const hot = await session.view(['hot.lapse']);
  await hot.go('panel=samples');
  await hot.page.getByRole('checkbox', { name: 'Instructions' }).check();
  await hot.grid('Instructions').getByText('churn(600000);').first().waitFor();
});

test('a running program is sampled on request', async () => {
  const live = await session.view(['--', built('tests/viewer/sampled_program')]);
  await live.page.goto(`${live.url}#panel=samples`);
  await live.panel.getByText('Tick Sampling').waitFor();
  const sampling = live.page.getByRole('checkbox', { name: 'Sampling' });
  await sampling.click();
  await live.expectRows('Functions', [
    { Function: 'stir_the_pot', Source: matching(/^sampled_program\.c:/) },
  ]);
  const switches = live.page.getByRole('checkbox', { name: 'Context switches' });
  if (await switches.isChecked()) {
    await live.openPanel('Waits');
    await live.page.getByRole('combobox', { name: 'Blocked on' }).selectOption('Sleep');
    await live.expectRows('Waits', [{ On: 'Sleep', Zone: 'cook', In: matching(/^main/) }]);
    await live.panel.getByText('clock_nanosleep').first().waitFor();
    await live.panel.getByRole('button', { name: 'Flame graph' }).click();
    await live.canvas('Flame graph').waitFor();
    await live.settled();
    const { x, y } = await boxOf(live.canvas('Flame graph'));
    await live.expectTooltip([x + 20, y + 10], '_start');
  }
  await sampling.click();
  await expect.poll(() => sampling.isChecked()).toBe(false);

  // They are on by default, unless the system forbids them.
  if (!(await switches.isChecked())) await switches.click();
  const refusal = live.page.getByRole('alert');
  await live.row('Cores').or(refusal).waitFor();
  if (await refusal.isVisible()) expect(await refusal.textContent()).toContain('perf');
  else {
    await live.expectMoreFrames();
    await live.button('Stop').click();
    await live.button('Start again').waitFor();
    await live.openPanel('SQL');
    await live.page
      .getByRole('textbox', { name: 'SQL' })
      .fill('SELECT start_ns, duration_ns FROM zones WHERE blocked_ns > 5e6 LIMIT 1 OFFSET 1');
    await live.page.keyboard.press('Control+Enter');
    await live.grid('Result').getByRole('row').nth(1).click();
    await live.settled();
    const [canvas, row] = [
      await boxOf(live.timeline),
      await boxOf(live.page.getByRole('listitem').first()),
    ];
    const zones = row.y + MARKS_HEIGHT + 4 + SAMPLES_HEIGHT + RUNNING_HEIGHT;
    await live.page.mouse.click(canvas.x + canvas.width / 2, zones);
    await expect
      .poll(() => factsOf(live.details))
      .toMatchObject({ Blocked: matching(/^[\d.]+ ms/), Running: matching(/s /) });
  }
  await live.close();
});
