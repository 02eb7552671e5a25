import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { formatDuration } from '../../base/format';
import { encodeQuery, type Job } from '../../net/client';
import { Toolbar } from '../../panels/parts';
import { scope } from '../../state/selection';
import { Answer } from '../../widgets/Answer';
import { Share, SiteName } from '../../widgets/cells';
import { bind, Choice } from '../../widgets/controls';
import { Icon } from '../../widgets/Icon';
import { useJob } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { TreeQuery } from './api';
import { Unlisted } from './FlameGraph';
import { NoZones, siteColumn, sourceColumn } from './parts';
import { findSite, pointAtSite } from './state';
import { buildTree, type CallNode, type Direction, DIRECTIONS, flatten, PARTS } from './tree';

const direction = signal<Direction>('top_down');

/** Until the user decides, the top-down tree is open along its heaviest paths. */
const HEAVY = 0.15;
const DEEPEST_OPEN = 4;

const PARTIAL_COLUMN: Column<CallNode> = column.number(
  'Partial',
  {
    width: 72,
    hint: 'In zones that are unfinished or reach beyond the selection. Only the share counts it',
  },
  ({ partial }) => partial > 0 && formatDuration(partial),
);

/** The tree, with all children of the nodes in `completed`, which lists parents first. */
async function fetchTree(job: Job, query: TreeQuery, completed: string[]) {
  const tree = await job.get('tree', query);
  const roots = buildTree(tree, query.direction);
  for (const key of completed) {
    const node = flatten(roots).find((candidate) => candidate.key === key);
    if (!node) continue;
    const below = await job.get('tree', { ...query, path: key.split(',').map(Number) });
    node.children = buildTree(below, query.direction, node);
  }
  return { roots, total: tree.total_ns };
}

const notTheRow = (act: () => void) => (event: Event) => {
  event.stopPropagation();
  act();
};

function TreeTable({ query }: { query: TreeQuery }) {
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const [completed, setCompleted] = useState<string[]>([]);
  const asked = useJob(`${encodeQuery(query)} ${completed.join(' ')}`, (job) =>
    fetchTree(job, query, completed),
  );
  const total = asked.data?.total ?? 0;
  const nodes = flatten(asked.data?.roots ?? []);

  const isOpen = (node: CallNode) =>
    node.childCount > 0 &&
    (opened.get(node.key) ??
      (query.direction === 'top_down' && node.depth < DEEPEST_OPEN && node.total > HEAVY * total));
  const complete = ({ key, children, childCount }: CallNode) => {
    if (children.length < childCount && !completed.includes(key))
      setCompleted([...completed, key].sort());
  };
  const setOpen = (node: CallNode, open: boolean) => {
    setOpened(new Map(opened).set(node.key, open));
    if (open) complete(node);
  };

  const name = (node: CallNode) => (
    <span class="tree-name" style={{ paddingLeft: `${Math.min(node.depth, 40) * 12}px` }}>
      <button
        tabIndex={-1}
        aria-label={isOpen(node) ? 'Collapse' : 'Expand'}
        disabled={node.childCount === 0}
        onClick={notTheRow(() => setOpen(node, !isOpen(node)))}
      >
        <Icon name={isOpen(node) ? 'down' : 'right'} />
      </button>
      <SiteName site={node.site} />
      {isOpen(node) && node.children.length < node.childCount && (
        <button
          class="link"
          disabled={completed.includes(node.key)}
          tabIndex={-1}
          onClick={notTheRow(() => complete(node))}
        >
          {node.childCount - node.children.length} small ones hidden
        </button>
      )}
    </span>
  );
  const columns: Column<CallNode>[] = [
    { ...siteColumn, grow: 5, cell: name },
    column.duration('Total', (node) => node.total),
    column.number('Share', { width: 130 }, (node) => <Share part={node.weight} of={total} />),
    column.duration('Self', (node) => node.self),
    column.count('Count', (node) => node.count),
    ...(nodes.some((node) => node.partial > 0) ? [PARTIAL_COLUMN] : []),
    sourceColumn,
  ];
  const onKey = (node: CallNode, key: string) => {
    const opens = key === 'ArrowRight';
    if (opens || key === 'ArrowLeft') setOpen(node, opens);
    return opens || key === 'ArrowLeft';
  };
  return (
    <Answer of={asked}>
      {({ roots }) =>
        roots.length === 0 ? (
          <NoZones />
        ) : (
          <>
            <Table
              label="Call tree"
              rows={flatten(roots, isOpen)}
              columns={columns}
              onKey={onKey}
              onOpen={({ site }) => findSite(site)}
              onPoint={pointAtSite}
            />
            <Unlisted roots={roots} total={total} />
          </>
        )
      }
    </Answer>
  );
}

export function CallTreePanel() {
  return (
    <>
      <Toolbar limits="time and thread">
        <Choice label="Direction" {...bind(direction)} options={DIRECTIONS} />
      </Toolbar>
      <TreeTable
        key={direction.value}
        query={{ ...scope.value, direction: direction.value, parts: PARTS }}
      />
    </>
  );
}
