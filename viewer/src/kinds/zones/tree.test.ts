import { expect, test } from 'vitest';
import type { Tree } from './api';
import { buildTree, flatten } from './tree';

const sites = [1, 2, 3].map((id) => ({
  id,
  name: `${id}`,
  function: '',
  file: '',
  line: 0,
  color: 0,
}));

test('nodes get their paths and their places in a flame graph', () => {
  const nodes: Tree['nodes'] = [
    [0, 1, 1, 60, 10, 2],
    [1, 2, 1, 30, 30, 0],
    [1, 3, 1, 20, 20, 0],
    [0, 2, 1, 40, 35, 1],
    [1, 2, 1, 5, 5, 0],
  ];
  const all = flatten(buildTree({ total_ns: 100, nodes, sites }, 'top_down'));
  expect(all.map(({ key, offset }) => `${key} at ${offset}`)).toEqual([
    '1 at 0',
    '1,2 at 0',
    '1,3 at 30',
    '2 at 60',
    '2,2 at 60',
  ]);

  const [below] = buildTree(
    { total_ns: 20, nodes: [[0, 1, 1, 5, 5, 0]], sites },
    'top_down',
    all[2],
  );
  expect(below).toMatchObject({ key: '1,3,1', depth: 2, offset: 30 });
});
