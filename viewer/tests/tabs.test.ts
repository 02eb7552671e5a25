/** What several tabs save, here each with a server of its own: none may undo another's. */
import { expect, test } from 'vitest';
import { useSession } from './support/session';
import { MS, type Viewer } from './support/viewer';

const session = useSession();

async function openTab(trace: string, fragment = ''): Promise<Viewer> {
  const viewer = await session.view([trace]);
  await viewer.go(fragment);
  return viewer;
}

const namesIn = (viewer: Viewer) =>
  viewer.page
    .getByRole('textbox', { name: 'Name' })
    .evaluateAll((fields: HTMLInputElement[]) => fields.map(({ value }) => value));

const expectNames = (viewer: Viewer, ...names: string[]) =>
  expect.poll(() => namesIn(viewer)).toEqual(names);

const written = (viewer: Viewer) =>
  viewer.page.waitForResponse(
    (reply) => reply.url().includes('memo') && reply.request().method() === 'POST' && reply.ok(),
  );

test('a bookmark from each tab stays, a double click removes one, and that can be undone', async () => {
  const trace = session.writeFixture('bookmarks.lapse');
  const first = await openTab(trace, `panel=bookmarks&range=${MS},${2 * MS}`);
  const second = await openTab(trace, `panel=bookmarks&range=${3 * MS},${4 * MS}`);

  // The first tab has read the list, and the second writes before it does.
  let hasInterfered = false;
  await first.page.route('**/api/memo?*version=*', async (route) => {
    if (!hasInterfered) await Promise.all([written(second), second.page.keyboard.press('b')]);
    hasInterfered = true;
    await route.continue();
  });
  await first.page.keyboard.press('b');
  await expectNames(first, 'Bookmark 2', 'Bookmark 1');
  await expectNames(second, 'Bookmark 2', 'Bookmark 1');

  await second.button('Remove').first().dblclick({ delay: 50 });
  await expectNames(first, 'Bookmark 1');
  await expectNames(second, 'Bookmark 1');
  await second.button('Undo').click();
  await expectNames(first, 'Bookmark 2', 'Bookmark 1');
  await Promise.all([first.close(), second.close()]);
});

test('a setting from each tab stays', async () => {
  const trace = session.writeFixture('settings.lapse');
  const tabs = { Fast: await openTab(trace), Slow: await openTab(trace) };
  const field = (viewer: Viewer, name: string) =>
    viewer.page.getByRole('textbox', { name, exact: true });
  for (const [name, rate] of [
    ['Fast', '240'],
    ['Slow', '10'],
  ] as const) {
    await tabs[name].button('Settings').click();
    await field(tabs[name], name).fill(rate);
    await Promise.all([written(tabs[name]), field(tabs[name], name).press('Enter')]);
  }
  await tabs.Fast.page.reload();
  await tabs.Fast.button('Settings').click();
  expect(await field(tabs.Fast, 'Fast').inputValue()).toBe('240');
  expect(await field(tabs.Fast, 'Slow').inputValue()).toBe('10');
});
