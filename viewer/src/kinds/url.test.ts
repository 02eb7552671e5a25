import { expect, test } from 'vitest';
import { TimeWindow } from '../base/time-window';
import { kinds, panel } from '../plugin/kind';
import { arrangement, scrollTop } from '../state/arrangement';
import {
  compareBase,
  limitToRange,
  limitToTrack,
  rangeNumber,
  selectedRange,
  selectedSpan,
} from '../state/selection';
import { decodeFragment, encodeFragment } from '../state/url';
import { following, placed } from '../state/view';
import './frames/state';
import { sampledSite, sampleView } from './samples/state';
import { searchedSite } from './zones/state';

const named = (name: string, order: number) => ({ order, name, title: name, View: () => null });
kinds.value = [{ panels: [named('first', 1), named('second', 2)] }];

test('the state comes back from its text', () => {
  const fragment = [
    'view=8000000000000001,0.25,12.5&scroll=40&range=0,7&point=2,3&limit=1&thread=3',
    'filter=w%C3%B6rker,%20100%25%26%3D%23%2B&collapse=4,5&pin=6&move=4,3,5,4&depth=3,12',
    'zone=3,0,-5,9&frame=0&set=2&find=11&name=load&samples=flame&inside=12&panel=none',
    'base=%2Fa%20b%2Fc%26d%3D%23,%2B.lapse',
  ].join('&');
  decodeFragment(fragment);
  expect(placed.value).toEqual(new TimeWindow(8_000_000_000_000_001, 0.25, 12.5));
  expect(selectedSpan.value).toEqual({ track: 3, depth: 0, begin: -5, end: 9 });
  expect([following.value, scrollTop.value, panel.value]).toEqual([false, 40, null]);
  expect([selectedRange.value, rangeNumber.value]).toEqual([{ begin: 0, end: 7 }, 0]);
  expect([limitToRange.value, limitToTrack.value, searchedSite.value]).toEqual([true, 3, 11]);
  expect([sampleView.value, sampledSite.value]).toEqual(['flame', 12]);
  expect(compareBase.value).toBe('/a b/c&d=#,+.lapse');
  expect(
    Object.values(arrangement)
      .map(({ value }) => value)
      .join(' | '),
  ).toBe('wörker, 100%&=#+ | 4,5 | 6 | 4,3,5,4 | 3,12');
  expect(arrangement.moves.value).toEqual([
    [4, 3],
    [5, 4],
  ]);
  expect(encodeFragment().split('&').sort()).toEqual(fragment.split('&').sort());
});

test('only what is lasting is taken into another trace', () => {
  decodeFragment('panel=second&base=old.lapse&zone=3,0,1,2&pin=6&scroll=40');
  expect(encodeFragment(['lasting']).split('&').sort()).toEqual(['base=old.lapse', 'panel=second']);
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
  'set=x&find=-1&inside=1.5&samples=constructor',
  '%%%=%',
])('“%s” gives the first view, which has no text', (text) => {
  decodeFragment(text);
  expect([encodeFragment(), panel.value]).toEqual(['', 'first']);
});
