/** The layout of the open trace, and which of its rows are on screen and where. */
import { computed, effect, type ReadonlySignal, type Signal, signal } from '@preact/signals';
import { clamp, firstWhere } from '../base/numbers';
import { DEPTH_HEIGHT, depthTop, fromKinds, type Row } from '../plugin/kind';
import {
  arrangement,
  pinnedScrollTop,
  rowToReveal,
  scrollTop,
  showDepths,
  toggleRow,
} from '../state/arrangement';
import { contents, tracksById } from '../state/trace';
import { bottomOf, type Layout, layOut, RULER_HEIGHT, UNDER_RULER_HEIGHT } from './layout';

/** Pinned rows leave this share of the height to the others, and scroll if they need more. */
const LEAST_SCROLLING = 0.25;

export const timelineHeight = signal(0);

export const layout = computed(() =>
  layOut(contents.value, timelineHeight.value - RULER_HEIGHT - UNDER_RULER_HEIGHT),
);

export const rowUnderRuler = computed(() => {
  const [source] = fromKinds((kind) => kind.underRuler?.());
  return source && { ...source, top: RULER_HEIGHT, height: UNDER_RULER_HEIGHT, collapsed: false };
});

/** A part of the timeline's height with the rows that show in it; their tops are on the screen. */
export interface Region {
  top: number;
  bottom: number;
  rows: Row[];
}

export const headHeight = computed(() => RULER_HEIGHT + (rowUnderRuler.value?.height ?? 0));

const scrollingTop = computed(() => {
  const room = Math.max(timelineHeight.value - headHeight.value, 0);
  const others = Math.min(bottomOf(layout.value.scrolling), room * LEAST_SCROLLING);
  const pinned = Math.min(bottomOf(layout.value.pinned), room - others);
  return headHeight.value + Math.round(pinned);
});

/** A part of the timeline's height that scrolls by itself. */
export class Pane {
  private readonly room = computed(() => this.bottom.value - this.top.value);
  readonly range = computed(() => Math.max(bottomOf(layout.value[this.list]) - this.room.value, 0));
  readonly scrolled = computed(() => Math.round(clamp(this.position.value, 0, this.range.value)));

  constructor(
    private readonly list: keyof Layout,
    readonly position: Signal<number>,
    readonly top: ReadonlySignal<number>,
    readonly bottom: ReadonlySignal<number>,
  ) {}

  scrollBy(pixels: number): void {
    this.position.value = clamp(this.scrolled.value + pixels, 0, this.range.value);
  }

  /** No further than it takes. */
  scrollTo(top: number, bottom: number): void {
    this.position.value = Math.max(
      clamp(this.scrolled.value, bottom - this.room.value, top) || 0,
      0,
    );
  }

  /** Whether a line of the row, and so its name, is on screen. */
  shows({ top, height }: Row): boolean {
    const scroll = this.scrolled.value;
    return top + height - scroll >= DEPTH_HEIGHT && scroll + this.room.value - top >= DEPTH_HEIGHT;
  }

  region(): Region {
    const [rows, scroll] = [layout.value[this.list], this.scrolled.value];
    const [top, bottom] = [this.top.value, this.bottom.value];
    const first = firstWhere(rows, (row) => row.top + row.height > scroll);
    const last = firstWhere(rows, (row) => row.top >= scroll + bottom - top);
    const shown = rows.slice(first, last).map((row) => ({ ...row, top: row.top + top - scroll }));
    return { top, bottom, rows: shown };
  }
}

export const panes = {
  pinned: new Pane('pinned', pinnedScrollTop, headHeight, scrollingTop),
  scrolling: new Pane('scrolling', scrollTop, scrollingTop, timelineHeight),
};

/** The one that scrolls under a pointer at this height. */
export const paneAt = (y: number): Pane =>
  y < scrollingTop.value && panes.pinned.range.value > 0 ? panes.pinned : panes.scrolling;

export const regions = computed(() => [panes.pinned.region(), panes.scrolling.region()]);

export const rowsOnScreen = computed(() => regions.value.flatMap((region) => region.rows));
export const tracksOnScreen = computed(() =>
  rowsOnScreen.value.filter((row) => row.type === 'track'),
);

export function rowAt(y: number): Row | undefined {
  const rows = regions.value.find(({ top, bottom }) => y >= top && y < bottom)?.rows;
  return rows?.find(({ top, height }) => y >= top && y < top + height);
}

/** Undoes whatever hides a depth of a row, and scrolls to it. */
function revealRow(id: number, depth: number): void {
  const find = (wanted = id) =>
    [...layout.value.pinned, ...layout.value.scrolling].find(
      (row) => row.id === wanted || row.toggles === wanted,
    );
  const expand = (wanted = 0) => {
    const row = find(wanted);
    if (row?.collapsed) toggleRow('collapsed', row.toggles);
  };
  const process = tracksById.value.get(id)?.process;
  if (!find()) expand(process);
  if (!find()) arrangement.filter.value = '';
  if (!find() || (depth > 0 && find()?.toggles !== id)) expand(process);
  if (depth > 0) expand(id);
  const before = find();
  if (before?.type === 'track' && depth >= before.depths) showDepths(id, depth + 2);

  const row = find();
  if (!row) return;
  const top = row.type === 'track' && depth > 0 ? depthTop(row, depth) : row.top;
  const bottom = Math.min(top + 4 * DEPTH_HEIGHT, row.top + row.height);
  panes[row.pinned ? 'pinned' : 'scrolling'].scrollTo(top, bottom);
}

effect(() => {
  const wanted = rowToReveal.value;
  if (!wanted) return;
  rowToReveal.value = null;
  revealRow(wanted.id, wanted.depth);
});
