/** A flame graph with its toolbar: of the zones, or of what another kind has a tree of. */
import { type Signal, signal } from '@preact/signals';
import type { ComponentChildren, FunctionComponent } from 'preact';
import { useState } from 'preact/hooks';
import type { Scope, Site } from '../../api/common';
import type { GetRoutes } from '../../api/routes';
import { Toolbar } from '../../panels/parts';
import { scope } from '../../state/selection';
import { Answer, Empty } from '../../widgets/Answer';
import { Choice } from '../../widgets/controls';
import { useQuery } from '../../widgets/queries';
import { FlameGraph, type Measure, timeIn } from './FlameGraph';
import { NoZones } from './parts';
import { type Direction, DIRECTIONS, PARTS } from './tree';

interface Props {
  route: Extract<keyof GetRoutes, `${string}tree`>;
  scope: Scope;
  /** Time, unless it is given. */
  measure?: Measure;
  direction: Signal<Direction>;
  Heading: FunctionComponent<{ children: ComponentChildren }>;
  Nothing: FunctionComponent<{ search?: string }>;
}

export function Flames({ route, scope, direction, Heading, Nothing, ...props }: Props) {
  const measure = props.measure ?? timeIn(route === 'tree' ? 'Count' : 'Samples');
  const [path, setPath] = useState<Site[]>([]);
  const query = { ...scope, direction: direction.value, parts: PARTS };
  const asked = useQuery(route, { ...query, path: path.map(({ id }) => id) });
  const last = path.at(-1);
  const nothingBelow = last && (
    <Empty title={`Nothing below “${last.name}” within these limits`}>
      <button onClick={() => setPath([])}>Show all</button>
    </Empty>
  );
  const turn = (chosen: Direction) => {
    direction.value = chosen;
    setPath([]);
  };
  return (
    <>
      <Heading>
        <Choice label="Direction" value={direction.value} options={DIRECTIONS} onChange={turn} />
        <nav class="crumbs" aria-label="Path">
          {['All', ...path.map(({ name }) => name)].map((name, index) => (
            <button class="quiet" title={name} onClick={() => setPath(path.slice(0, index))}>
              {name}
            </button>
          ))}
        </nav>
        <span class="dim">{asked.data && measure.format(asked.data.total_ns)}</span>
      </Heading>
      <Answer of={asked}>
        {(tree) =>
          tree.nodes.length === 0 ? (
            (nothingBelow ?? <Nothing />)
          ) : (
            <FlameGraph
              sampled={route !== 'tree'}
              measure={measure}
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

const direction = signal<Direction>('top_down');

const Heading: Props['Heading'] = (props) => <Toolbar limits="time and thread" {...props} />;

export function FlamePanel() {
  return <Flames route="tree" scope={scope.value} {...{ direction, Heading }} Nothing={NoZones} />;
}
