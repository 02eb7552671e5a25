/** The names beside the timeline's rows, with what arranges them: collapse, pin, move and size. */
import { signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Id } from '../api/common';
import { plural } from '../base/format';
import { clamp } from '../base/numbers';
import { DEPTH_HEIGHT, type Row, type TrackRow } from '../plugin/kind';
import {
  arrangement,
  goToRow,
  moveRow,
  showDepths,
  togglePin,
  toggleRow,
} from '../state/arrangement';
import { listenToGestures } from '../widgets/gestures';
import { Icon, IconButton } from '../widgets/Icon';
import { stripsOf } from './layout';
import { layout, regions } from './rows';

const dragged = signal<Row | null>(null);
const dropTarget = signal<Id>(0);

function describe(row: Row): string {
  if (row.type === 'heading' && row.process) return `${row.label}\npid ${row.pid ?? 0}`;
  if (row.type !== 'track') return row.label;
  const { kind, number, zones } = row.track;
  return `${row.label}\n${kind === 'thread' ? `thread ${number}` : kind}, ${plural(zones, 'zone')}`;
}

function moveByOne(row: Row, step: number): void {
  const siblings = layout.value[row.pinned ? 'pinned' : 'scrolling'].filter(
    ({ owner }) => owner === row.owner,
  );
  const neighbour = siblings[siblings.findIndex(({ id }) => id === row.id) + step];
  if (!neighbour) return;
  moveRow(row.id, neighbour.id);
  goToRow(row.id);
}

function DepthGrip({ row }: { row: TrackRow }) {
  const element = useRef<HTMLDivElement>(null);
  const latest = useRef(row);
  latest.current = row;
  useLayoutEffect(() => {
    if (!element.current) return;
    listenToGestures(element.current, () => ({
      doubleClick: () => showDepths(row.id, null),
      drag: (from) => ({
        move({ y }) {
          const { depths, levels } = latest.current;
          const more = Math.round((y - from.y) / DEPTH_HEIGHT);
          if (more !== 0) showDepths(row.id, clamp(depths + more, 1, levels));
        },
      }),
    }));
  }, []);
  return <div ref={element} class="depth-grip" title="Drag to show more or fewer levels" />;
}

function TrackExtras({ row }: { row: TrackRow }) {
  const hidden = row.levels - row.depths;
  const chosen = arrangement.depths.value.some(([id]) => id === row.id);
  const button = (depth: number, text: string, depths: number | null) => {
    const top = `${row.tops.levels + depth * DEPTH_HEIGHT}px`;
    return (
      <button class="deeper" style={{ top }} onClick={() => showDepths(row.id, depths)}>
        {text}
      </button>
    );
  };
  const more = plural(hidden, 'more level');
  return (
    <>
      {chosen && row.depths > 2 && button(1, 'Reset levels', null)}
      {hidden > 0 && row.depths > 1 && button(row.depths - 1, more, row.levels)}
      {stripsOf(row).map(({ strip: { Labels }, top }) => Labels && <Labels row={row} top={top} />)}
      {row.levels > 1 && <DepthGrip row={row} />}
    </>
  );
}

function RowHead({ row, regionTop }: { row: Row; regionTop: number }) {
  const top = row.top - regionTop;
  const collapses = row.type !== 'own' || row.process > 0;
  const accepts = dragged.value?.owner === row.owner && dragged.value.id !== row.id;
  return (
    <div
      class={`row-head ${row.type}${accepts && dropTarget.value === row.id ? ' drop' : ''}`}
      role="listitem"
      aria-label={row.label}
      style={{ top: `${top}px`, height: `${row.height}px` }}
      onDragOver={(event) => {
        dropTarget.value = row.id;
        if (dragged.value?.owner === row.owner) event.preventDefault();
      }}
      onDrop={() => {
        if (dragged.value && dragged.value.id !== row.id) moveRow(dragged.value.id, row.id);
      }}
    >
      <div
        class="row-title"
        draggable
        style={{ top: `${clamp(-top, 0, row.height - 23)}px` }}
        onDragStart={(event) => {
          event.dataTransfer?.setData('text/plain', row.label);
          dragged.value = row;
        }}
        onDragEnd={() => (dragged.value = null)}
      >
        <button
          class="row-name"
          title={describe(row)}
          aria-expanded={collapses ? !row.collapsed : undefined}
          onClick={() => toggleRow('collapsed', row.toggles)}
          onKeyDown={(event) => {
            const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
            if (!event.altKey || !step) return;
            event.preventDefault();
            moveByOne(row, step);
            // An element that is moved loses the focus.
            const button = event.currentTarget;
            requestAnimationFrame(() => {
              if (document.activeElement === document.body) button.focus();
            });
          }}
        >
          {collapses && <Icon name={row.collapsed ? 'right' : 'down'} />}
          <bdi>{row.label}</bdi>
        </button>
        {row.owner !== 0 && (
          <IconButton
            icon="pin"
            label="Pin"
            pressed={row.pinned}
            onClick={() => togglePin(row.id)}
          />
        )}
      </div>
      {row.type === 'track' && !row.collapsed && <TrackExtras row={row} />}
    </div>
  );
}

export function RowHeads() {
  return (
    <div role="list" aria-label="Rows">
      {regions.value.map(({ top, bottom, rows }) => (
        <div class="region" style={{ top: `${top}px`, height: `${Math.max(bottom - top, 0)}px` }}>
          {rows.map((row) => (
            <RowHead key={row.id} row={row} regionTop={top} />
          ))}
        </div>
      ))}
    </div>
  );
}
