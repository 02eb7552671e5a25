import { expect, test } from 'vitest';
import { TimeWindow } from '../base/time-window';
import { decodePlace, encodePlace, type Place } from './place';

test('a place comes back from its text', () => {
  const place: Place = {
    window: new TimeWindow(8_000_000_000_000_001, 0.25, 12.5),
    follow: false,
    scroll: 40,
    zone: { track: 3, depth: 0, begin: -5, end: 9 },
    range: { begin: 0, end: 7 },
    pointedRange: { begin: 2, end: 3 },
    frameSet: 2,
    frame: 0,
    panel: null,
    limitToRange: true,
    track: 3,
    site: 11,
    name: 'a, b',
    sampleView: 'flame',
    sampledSite: 12,
    base: '/a b/c&d=#,+.lapse',
    arrangement: {
      filter: 'wörker, 100%',
      collapsed: [4, 5],
      pinned: [6],
      moves: [
        [4, 3],
        [5, 4],
      ],
      depths: [[3, 12]],
    },
  };
  expect(decodePlace(encodePlace(place))).toEqual(place);
});

test('the first view has no text', () => {
  expect(encodePlace(decodePlace(''))).toBe('');
});

test.each([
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
])('the damaged %s is passed over', (text) => expect(decodePlace(text)).toEqual(decodePlace('')));
