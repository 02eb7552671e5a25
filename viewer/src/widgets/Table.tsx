/** A virtualised table for any number of rows, usable by keyboard. */
import type { Signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Sorting } from '../api/common';
import { formatBytes, formatCount, formatDuration } from '../base/format';
import { clamp } from '../base/numbers';
import { exactly } from './cells';
import { type ColumnSize, foldColumns } from './fold';
import { useSize } from './use-size';

const LINE_HEIGHT = 18;
const ROW_PADDING = 4;
const HEADER_PADDING = 6;
/** Browsers cap an element's height. Past this, a pixel of scrolling stands for several. */
const TALLEST = 8e6;

/** An array will do. */
export interface Rows<Row> {
  /** The table goes back to its top when this changes. */
  key?: string | null;
  length: number;
  /** Undefined while the row is on its way. */
  at: (index: number) => Row | undefined;
  need?: (first: number, last: number) => void;
}

interface Props<Row, Key extends string> {
  label: string;
  rows: Rows<Row>;
  columns: Column<Row, Key>[];
  sorting?: Signal<Sorting<Key>>;
  /** On a click or Enter. */
  onOpen?: (row: Row) => void;
  /** The row under the pointer, or null. */
  onPoint?: (row: Row | null) => void;
  /** Returns whether it used the key. */
  onKey?: (row: Row, key: string) => boolean;
  isSelected?: (row: Row) => boolean;
  /** Stay at the end as rows are added, once scrolled there. */
  tail?: boolean;
  /** A row to scroll to, whenever this changes. */
  reveal?: number;
  /** Scroll sideways where the columns do not fit, since there may be any number of them. */
  scrolls?: boolean;
  /** Once this is set, the table takes the focus and clears it. */
  wantsFocus?: Signal<boolean>;
}

export function Table<Row, Key extends string = never>(props: Props<Row, Key>) {
  const { rows, columns, sorting, onOpen, onPoint } = props;
  const element = useRef<HTMLDivElement>(null);
  const atEnd = useRef(false);
  const opensOnArrival = useRef(false);
  const id = useId();
  const [scrolled, setScrolled] = useState(0);
  const [cursor, setCursor] = useState(-1);

  const atCursor = cursor < 0 ? undefined : rows.at(cursor);

  // A hidden table has no size, and keeps the shape that it had.
  const [measured, size] = [useSize(element).value, useRef({ width: Infinity, height: 0 })];
  if (measured.width > 0) size.current = measured;
  const fold = foldColumns(columns, props.scrolls ? Infinity : size.current.width);
  const rowHeight = fold.lines * LINE_HEIGHT + ROW_PADDING;
  const headerHeight = fold.lines * LINE_HEIGHT + HEADER_PADDING;
  const viewport = Math.max(size.current.height - headerHeight, 0);
  const fullHeight = rows.length * rowHeight;
  const height = Math.min(fullHeight, TALLEST);
  const stretch = fullHeight > height ? (fullHeight - viewport) / (height - viewport) : 1;
  const top = Math.min(scrolled * stretch, Math.max(fullHeight - viewport, 0));
  const first = Math.floor(top / rowHeight);
  const last = Math.min(Math.ceil((top + viewport) / rowHeight), rows.length);

  const scrollTo = (position: number) => {
    element.current?.scrollTo({ top: position / stretch });
    setScrolled(element.current?.scrollTop ?? 0);
  };
  useLayoutEffect(() => rows.need?.(first, last));
  useLayoutEffect(() => {
    atEnd.current = false;
    scrollTo(0);
    setCursor(-1);
  }, [rows.key]);
  useLayoutEffect(() => {
    if (props.tail && atEnd.current) scrollTo(fullHeight);
  }, [rows.length]);
  useLayoutEffect(() => {
    const { reveal } = props;
    if (reveal !== undefined && (reveal < first || reveal >= last - 1))
      scrollTo(reveal * rowHeight - viewport / 2);
  }, [props.reveal, viewport > 0]);
  useLayoutEffect(() => () => onPoint?.(null), []);
  const wantsFocus = props.wantsFocus?.value && measured.width > 0;
  useLayoutEffect(() => {
    if (!wantsFocus || !props.wantsFocus) return;
    props.wantsFocus.value = false;
    if (document.activeElement?.matches('dialog *, textarea, [type=text], [type=search]')) return;
    element.current?.focus();
    setCursor(first);
  }, [wantsFocus]);
  useLayoutEffect(() => {
    if (!opensOnArrival.current || atCursor === undefined) return;
    opensOnArrival.current = false;
    onOpen?.(atCursor);
  });

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== element.current || event.altKey || event.ctrlKey) return;
    const page = Math.floor(viewport / rowHeight);
    const moves: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: rows.length,
      Home: -rows.length,
    };
    const [move, row] = [moves[event.key], atCursor];
    opensOnArrival.current = event.key === 'Enter' && row === undefined && cursor >= 0;
    if (move !== undefined) {
      const next = clamp(cursor + move, 0, rows.length - 1);
      setCursor(next);
      scrollTo(clamp(top, (next + 1) * rowHeight - viewport, next * rowHeight));
    } else if (row !== undefined && event.key === 'Enter') onOpen?.(row);
    else if (row === undefined || !props.onKey?.(row, event.key)) return;
    event.preventDefault();
  }

  function heading({ title, numeric, sort, hint }: Column<Row, Key>) {
    const sorted = sorting && sorting.value.sort === sort;
    const order = sorted ? (sorting.value.descending ? 'descending' : 'ascending') : undefined;
    const descending = sorted ? !sorting.value.descending : numeric === true;
    return (
      <div role="columnheader" class={numeric ? 'numeric' : ''} aria-sort={order} title={hint}>
        {sort && sorting ? (
          <button onClick={() => (sorting.value = { sort, descending })}>{title}</button>
        ) : (
          title
        )}
      </div>
    );
  }

  function line(index: number) {
    const row = rows.at(index);
    const selected = row !== undefined && (props.isSelected?.(row) ?? false);
    return (
      <div
        key={index}
        id={`${id}-${index}`}
        role="row"
        class={index === cursor ? 'cursor' : ''}
        aria-rowindex={index + 2}
        aria-selected={selected}
        style={{ top: `${index * rowHeight - top + top / stretch}px` }}
        onPointerEnter={() => onPoint?.(row ?? null)}
        onClick={() => {
          setCursor(index);
          if (row !== undefined) onOpen?.(row);
        }}
      >
        {columns.map(({ numeric, cell }) => (
          <div role="gridcell" class={numeric ? 'numeric' : ''}>
            {row !== undefined && cell(row)}
          </div>
        ))}
      </div>
    );
  }

  return (
    <div
      ref={element}
      class={`table${onOpen ? ' opens' : ''}${fold.lines > 1 ? ' folded' : ''}`}
      role="grid"
      tabIndex={0}
      aria-label={props.label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={cursor >= first && cursor < last ? `${id}-${cursor}` : undefined}
      style={{ '--columns': fold.template, '--least': `${fold.least}px`, '--lines': fold.lines }}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop } }) => {
        atEnd.current = scrollTop > 0 && scrollTop >= height - viewport - 2;
        setScrolled(scrollTop);
      }}
    >
      <div role="row" class="heading">
        {columns.map(heading)}
      </div>
      <div role="rowgroup" style={{ height: `${height}px` }} onPointerLeave={() => onPoint?.(null)}>
        {Array.from({ length: Math.max(last - first, 0) }, (_, i) => line(first + i))}
      </div>
    </div>
  );
}

export interface Column<Row, Key extends string = never> extends ColumnSize {
  title: string;
  numeric?: boolean;
  sort?: Key;
  hint?: string;
  cell: (row: Row) => ComponentChildren;
}

type Options<Key extends string> = Omit<Column<never, Key>, 'title' | 'cell'>;

function textColumn<Row, Key extends string = never>(
  title: string,
  options: Options<Key>,
  cell: Column<Row>['cell'],
): Column<Row, Key> {
  return { title, ...options, cell };
}

const numberColumn: typeof textColumn = (title, rest, cell) =>
  textColumn(title, { ...rest, numeric: true }, cell);

function figure(width: number, show: (figure: number) => ComponentChildren) {
  return <Row, Key extends string = never>(
    title: string,
    read: (row: Row) => number,
    options?: Partial<Options<Key>>,
  ) => numberColumn<Row, Key>(title, { width, ...options }, (row) => show(read(row)));
}

export const column = {
  text: textColumn,
  number: numberColumn,
  count: figure(88, formatCount),
  duration: figure(72, (ns) => <span title={exactly(ns)}>{formatDuration(ns)}</span>),
  bytes: figure(76, (size) => (
    <span title={`${formatCount(size)} bytes`}>{formatBytes(size)}</span>
  )),
};
