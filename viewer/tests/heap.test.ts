/** --heap and --locks, on the programs of tests/preload. */
import { expect, test } from 'vitest';
import { built, runLapse } from './support/lapse';
import { useSession } from './support/session';
import { boxOf } from './support/viewer';

const session = useSession();

function view(flag: string, program: string, scenario: string) {
  const trace = `${scenario}.lapse`;
  const subject = built(`tests/preload/${program}`);
  runLapse(session.folder, 'record', '-o', trace, flag, '--', subject, scenario);
  return session.view([trace]);
}

const LEADERS = [
  ['At the peak', 'swell', '4.77 MiB'],
  ['Still live', 'leak', '977 KiB'],
  ['Allocations', 'hoard', '8,000'],
  ['Short-lived', 'churn', '5,000'],
] as const;

test('each measure has its own leader, in the table and in the flame graph', async () => {
  const viewer = await view('--heap', 'allocates', 'measures');
  const measure = viewer.page.getByRole('combobox', { name: 'Measure' });
  await viewer.start('panel=memory');
  for (const [label, name, amount] of LEADERS) {
    await measure.selectOption(label);
    await viewer.expectRows('Allocations', [{ 'Allocated in': name, [label]: amount }]);
  }
  expect(await viewer.panel.getByText('Estimates').count()).toBe(0);
  await viewer.button('Flame graph', viewer.panel).click();
  await viewer.button('Bottom up').click();
  for (const [label, name, amount] of LEADERS) {
    await measure.selectOption(label);
    await viewer.settled();
    const { x, y } = await boxOf(viewer.canvas('Flame graph'));
    await viewer.expectTooltip([x + 20, y + 10], name, { [label]: amount });
  }
});

test('a sampled heap is marked', async () => {
  const viewer = await view('--heap-sample=64K', 'allocates', 'long_run');
  await viewer.start('panel=memory');
  await viewer.panel.getByTitle('From a sample for each 64.0 KiB').waitFor();
});

test('the frame that allocates most leads to the timeline', async () => {
  const viewer = await view('--heap', 'instrumented', 'frames');
  await viewer.start('panel=memory&allocator=frame&measure=leaked');
  await viewer.expectRows('Allocations', [{ Frame: '20', 'Still live': '19.5 KiB' }]);
  await viewer.clickRow('Allocations', '19.5 KiB');
  await viewer.expectDetails('Frame 20');
});

test('a wait for a lock has the stacks of waiter and holder', async () => {
  const viewer = await view('--locks', 'contends', 'contended');
  const innermost = async () => (await viewer.linesOf('Call stack'))[0];
  await viewer.start('panel=locks');
  await viewer.clickRow('Locks', 'scores');
  await viewer.expectRows('Longest waits', [{ Behind: 'main', 'Held at': 'save_scores' }]);
  await viewer.clickRow('Longest waits', 'waiter');
  await expect.poll(innermost).toContain('read_scores');
  await viewer.button('save_scores').click();
  await expect.poll(innermost).toContain('save_scores');
});
