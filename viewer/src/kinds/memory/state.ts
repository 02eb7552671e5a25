/** What the Memory panel shows. What the user has not chosen follows from the pool. */
import { computed, signal } from '@preact/signals';
import { formatBytes, formatCount } from '../../base/format';
import { contents } from '../../state/trace';
import { FLAG, NATURAL, urlSignal } from '../../state/url';
import type { Measure } from '../zones/FlameGraph';
import type { Direction } from '../zones/tree';
import type { MemorySort, PoolStatistics } from './api';

export const GROUPINGS = {
  function: 'By function',
  stack: 'By call stack',
  zone: 'By zone',
  frame: 'By frame',
};
export type Grouping = keyof typeof GROUPINGS;

const measure = (total: string, format: Measure['format'], count?: string): Measure => ({
  format,
  total,
  self: 'By itself',
  count,
});

export const MEASURES: Record<MemorySort, Measure> = {
  peak: measure('At the peak', formatBytes),
  leaked: measure('Still live', formatBytes),
  calls: measure('Allocations', formatCount),
  'short-lived': measure('Short-lived', formatCount),
  allocated: measure('Allocated', formatBytes, 'Allocations'),
};

const keyOf = <Key extends string>(field: string, all: Record<Key, unknown>) =>
  urlSignal<Key | null>(field, {
    read: (text) => (text && Object.hasOwn(all, text) ? (text as Key) : null),
    write: (chosen) => chosen,
  });

export const chosenPool = urlSignal('pool', NATURAL);
export const chosenSort = keyOf('measure', MEASURES);
export const chosenGrouping = keyOf('allocator', GROUPINGS);
export const showsFlames = urlSignal('allocations', FLAG);
export const direction = signal<Direction>('top_down');

export const frameSets = computed(() => contents.value.frame_sets ?? []);
/** The main set, or else the first; 0 if there is none. */
export const frameSetId = computed(
  () => (frameSets.value.find(({ name }) => !name) ?? frameSets.value[0])?.id ?? 0,
);

export const sortOf = (pool?: PoolStatistics): MemorySort =>
  chosenSort.value ?? (pool?.automatic ? 'peak' : 'leaked');

export const isOffered = (grouping: Grouping) => grouping !== 'frame' || frameSetId.value > 0;

export function groupingOf(pool?: PoolStatistics): Grouping {
  const chosen = chosenGrouping.value;
  return chosen && isOffered(chosen) ? chosen : pool?.automatic ? 'function' : 'zone';
}

export const seriesOf = ({ pool }: PoolStatistics) =>
  contents.value.series?.find(({ id }) => id === pool);
