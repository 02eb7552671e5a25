import { expect, test } from 'vitest';
import type { Process, Track } from '../api/trace';
import { kinds, type Row, type Strip } from '../plugin/kind';
import { decodeFragment } from '../state/url';
import { bottomOf, layOut } from './layout';

const process = (id: number, name: string): Process => ({
  id,
  name,
  pid: id,
  rank: null,
  executable: '',
  properties: [],
});

function track(id: number, name: string, more: Partial<Track> = {}): Track {
  const counts = { rows: 2, zones: 1, marks: 0, lock_events: 0, samples: 0, switches: 0 };
  const place = { process: 1, parent: 1, number: id, group: 0, main: false };
  return { id, name, kind: 'thread', ...place, ...counts, ...more };
}

const PROCESSES = [process(1, 'game'), process(2, 'audio')];

const TRACKS = [
  track(10, 'worker 10'),
  track(11, 'worker 2'),
  track(12, 'lane of main', { kind: 'lane', parent: 13 }),
  track(13, 'zmain', { main: true, rows: 500 }),
  track(14, 'idle', { rows: 0 }),
  track(15, 'mixer', { process: 2, parent: 2 }),
];

const nested: Strip = {
  place: 'levels',
  has: ({ rows }) => rows > 0,
  paint: () => undefined,
  hit: () => undefined,
};
kinds.value = [
  {
    strips: [nested],
    peerOf: ({ rank }) => (rank ? { label: `rank ${rank}`, order: rank } : undefined),
  },
];

function laidOut(fragment: string, tracks = TRACKS, processes = PROCESSES) {
  decodeFragment(fragment);
  return layOut({ processes, tracks }, 500);
}

const labels = (rows: Row[]) => rows.map(({ label }) => label).join(', ');

test('rows go by process, the main thread first, and one deep thread leaves room for the others', () => {
  const { scrolling } = laidOut('');
  expect(labels(scrolling)).toBe('game, zmain, lane of main, worker 2, worker 10, audio, mixer');
  expect(bottomOf(scrolling)).toBeLessThanOrEqual(500);
});

test('moves apply in turn, to threads and to processes', () => {
  const { scrolling } = laidOut('move=10,13,2,1,99,10');
  expect(labels(scrolling)).toBe('audio, mixer, game, worker 10, zmain, lane of main, worker 2');
});

test('a filter takes several names, and that of a process stands for its rows', () => {
  expect(labels(laidOut('filter=ER 2, audio').scrolling)).toBe('game, worker 2, audio, mixer');
});

test('a pinned row stays through a filter and a collapsed process', () => {
  const { pinned, scrolling } = laidOut('pin=11&collapse=1&filter=main');
  expect([labels(pinned), labels(scrolling)]).toEqual(['worker 2', 'game']);
});

test('many ranks start folded and in order, and one can be opened', () => {
  const ids = Array.from({ length: 9 }, (_, i) => 9 - i);
  const processes = ids.map((id) => ({ ...process(id, ''), rank: id, executable: 'r' }));
  const tracks = ids.flatMap((id) => [
    track(100 + id, 'worker', { process: id }),
    track(200 + id, 'main', { process: id, main: true }),
  ]);
  const { scrolling } = laidOut('collapse=2', tracks, processes);
  expect(labels(scrolling.slice(0, 5))).toBe('rank 1 · r, rank 2 · r, main, worker, rank 3 · r');
  expect(scrolling[0]).toMatchObject({ type: 'track', id: 201, toggles: 1 });
});

test('100,000 threads each get a row', () => {
  const tracks = Array.from({ length: 100_000 }, (_, i) => track(10 + i, ''));
  expect(laidOut('', tracks).scrolling).toHaveLength(100_001);
});
