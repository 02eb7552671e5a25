import { expect, test, vi } from 'vitest';
import { chosenTheme, detailsWidth, dockHeight, settings, showDetails } from './settings';

const stored = vi.hoisted(() => ({ text: '', version: 0 }));
vi.mock('../net/client', () => ({ get: () => Promise.resolve(stored) }));

test.each([
  [
    '{"theme":"light","dockHeight":200,"detailsWidth":300,"showDetails":false}',
    ['light', 200, 300, false],
  ],
  ...[
    '',
    '7',
    '[]',
    'null',
    '{',
    '{"theme":"pink","dockHeight":-1,"detailsWidth":"x","showDetails":0}',
  ].map((text): [string, unknown[]] => [text, ['system', 0, 0, true]]),
])('the stored settings “%s” give valid ones', async (text, expected) => {
  stored.text = text;
  await settings.load();
  expect([chosenTheme, dockHeight, detailsWidth, showDetails].map(({ value }) => value)).toEqual(
    expected,
  );
});
