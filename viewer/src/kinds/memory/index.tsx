/** Memory: each pool's bytes in use, its peak and what is still live, and who allocated it. */
import type { Kind } from '../../plugin/kind';
import { seriesOfKind, seriesRow } from '../plots';
import type { Series } from '../plots/api';
import { MemoryPanel } from './MemoryPanel';

const poolRow = (pool: Series) => seriesRow(pool, pool.name ? `Memory: ${pool.name}` : 'Memory');

export const memory: Kind = {
  panels: [{ order: 90, name: 'memory', title: 'Memory', View: MemoryPanel }],
  rows: () => seriesOfKind('memory').map(poolRow),
};
