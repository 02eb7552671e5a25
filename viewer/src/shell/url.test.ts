import { expect, test } from 'vitest';
import { TimeWindow } from '../base/time-window';
import { panel } from '../plugin/kind';
import { arrangement } from '../state/arrangement';
import { selectedSpan } from '../state/selection';
import { decodeFragment, encodeFragment } from '../state/url';
import { placed } from '../state/view';

test('the state comes back from its text', () => {
  const fragment = [
    'view=8000000000000001,0.25,12.5&scroll=40&range=0,7&point=2,3&limit=1&thread=3',
    'filter=w%C3%B6rker,%20100%25%26%3D%23%2B&collapse=4,5&pin=6&move=4,3,5,4&depth=3,12',
    'zone=3,0,-5,9&frame=0',
  ].join('&');
  decodeFragment(fragment);
  expect(placed.value).toEqual(new TimeWindow(8_000_000_000_000_001, 0.25, 12.5));
  expect(selectedSpan.value).toEqual({ track: 3, depth: 0, begin: -5, end: 9 });
  expect(arrangement.filter.value).toBe('wörker, 100%&=#+');
  expect(encodeFragment().split('&').sort()).toEqual(fragment.split('&').sort());
});

test.each([
  '',
  'view=1,0,0',
  'view=a,b,c',
  'view=1e99,0,5',
  'zone=1,0,9,5',
  'zone=1',
  'range=1.5,2',
  'panel=constructor',
  'scroll=-4',
  'pin=1,x',
  'move=1',
  'frame=',
  '%%%=%',
])('“%s” gives the first view, which has no text', (text) => {
  decodeFragment(text);
  expect([encodeFragment(), panel.value]).toEqual(['', null]);
});
