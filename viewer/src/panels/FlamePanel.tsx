/** The call tree of the zones as a flame graph. */
import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import type { Site } from '../api/common';
import { formatDuration } from '../base/format';
import { scope } from '../state/selection';
import { Answer } from '../widgets/Answer';
import { Choice } from '../widgets/controls';
import { useQuery } from '../widgets/use-query';
import { Crumbs, FlameGraph, NothingBelow } from './FlameGraph';
import { NoZones, Toolbar } from './parts';
import { type Direction, DIRECTIONS, PARTS } from './tree';

const direction = signal<Direction>('top_down');

export function FlamePanel() {
  const [path, setPath] = useState<Site[]>([]);
  const query = { ...scope.value, direction: direction.value, parts: PARTS };
  const asked = useQuery('tree', { ...query, path: path.map(({ id }) => id) });
  const last = path.at(-1);
  const turn = (chosen: Direction) => {
    direction.value = chosen;
    setPath([]);
  };
  return (
    <>
      <Toolbar limits="time and thread">
        <Choice label="Direction" value={direction.value} options={DIRECTIONS} onChange={turn} />
        <Crumbs path={path} onChange={setPath} />
        <span class="dim">{asked.data && formatDuration(asked.data.total_ns)}</span>
      </Toolbar>
      <Answer of={asked}>
        {(tree) =>
          tree.nodes.length === 0 ? (
            last ? (
              <NothingBelow site={last} onWiden={() => setPath([])} />
            ) : (
              <NoZones />
            )
          ) : (
            <FlameGraph
              direction={direction.value}
              tree={tree}
              onNarrow={(sites) => asked.current && setPath([...path, ...sites])}
              onWiden={() => setPath(path.slice(0, -1))}
            />
          )
        }
      </Answer>
    </>
  );
}
