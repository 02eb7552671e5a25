/** Mouse, wheel, trackpad and touch on an element, as gestures in its own CSS pixels. */

export interface Point {
  x: number;
  y: number;
}

export interface Drag {
  move: (at: Point, by: Point) => void;
  end?: (at: Point) => void;
}

export interface Gestures {
  /** A factor above 1 zooms out. */
  zoom?: (factor: number, at: Point) => void;
  scroll?: (by: Point, at: Point) => void;
  /** `other` is set with Shift, or with a button other than the first. */
  drag?: (from: Point, other: boolean) => Drag;
  click?: (at: Point) => void;
  doubleClick?: (at: Point) => void;
  hover?: (at: Point | null) => void;
}

/** A press that moves less than this is a click. */
const SLACK = 4;

function placeIn(element: HTMLElement, event: MouseEvent): Point {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Only `zoom` and `scroll`, leaving clicks to the element's children. */
export function listenToWheel(element: HTMLElement, gestures: () => Gestures): void {
  const onWheel = (event: WheelEvent) => {
    const { zoom, scroll } = gestures();
    if (!zoom && !scroll) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
    const [x, y] = [event.deltaX * unit, event.deltaY * unit];
    const at = placeIn(element, event);
    // Some systems turn the wheel sideways while Shift is down.
    if (event.shiftKey || !zoom) scroll?.({ x: 0, y: y || x }, at);
    else if (Math.abs(x) > Math.abs(y)) scroll?.({ x, y: 0 }, at);
    // A pinch on a trackpad arrives as small steps of the wheel with Ctrl.
    else zoom(Math.exp(y * (event.ctrlKey && Math.abs(y) < 50 ? 0.01 : 0.0025)), at);
  };
  element.addEventListener('wheel', onWheel, { passive: false });
}

/** The listeners last as long as the element. `gestures` is asked anew at each event. */
export function listenToGestures(element: HTMLElement, gestures: () => Gestures): void {
  const pointers = new Map<number, Point>();
  let press: { at: Point; other: boolean } | null = null;
  let drag: Drag | undefined;

  const place = (event: MouseEvent) => placeIn(element, event);

  function pinch(moved: Point, was: Point, still: Point) {
    const apart = (point: Point) => Math.max(Math.hypot(point.x - still.x, point.y - still.y), 8);
    gestures().zoom?.(apart(was) / apart(moved), still);
  }

  function release(event: PointerEvent) {
    if (!pointers.delete(event.pointerId)) return;
    if (drag) drag.end?.(place(event));
    else if (press && event.type === 'pointerup' && event.button === 0)
      gestures().click?.(press.at);
    [press, drag] = [null, undefined];
    element.classList.remove('dragging');
  }

  element.addEventListener('pointerdown', (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    const other = event.shiftKey || event.button !== 0;
    [press, drag] = [pointers.size === 1 ? { at: place(event), other } : null, undefined];
  });
  element.addEventListener('pointermove', (event) => {
    const [at, was] = [place(event), pointers.get(event.pointerId)];
    if (!was) {
      gestures().hover?.(at);
      return;
    }
    const still = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (still) pinch(at, was, still);
    else if (press && !drag) {
      if (Math.hypot(at.x - press.at.x, at.y - press.at.y) < SLACK) return;
      gestures().hover?.(null);
      drag = gestures().drag?.(press.at, press.other);
      element.classList.add('dragging');
    }
    pointers.set(event.pointerId, at);
    drag?.move(at, { x: at.x - was.x, y: at.y - was.y });
  });
  element.addEventListener('pointerup', release);
  element.addEventListener('pointercancel', release);
  element.addEventListener('pointerleave', () => gestures().hover?.(null));
  element.addEventListener('dblclick', (event) => gestures().doubleClick?.(place(event)));
  element.addEventListener('contextmenu', (event) => event.preventDefault());
  listenToWheel(element, gestures);
}
