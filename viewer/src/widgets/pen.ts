/** Drawing on a canvas in CSS pixels, with edges on the screen's own pixels. */
import type { Palette } from '../state/theme';
import type { Size } from './use-size';

/** Widths by character, since measuring each label would cost more than drawing it. */
const characterWidths = new Map<string, number>();

export class Pen {
  readonly width: number;
  readonly height: number;
  private color = '';

  /** Starts a painting, cleared to the canvas's colour. */
  constructor(
    readonly context: CanvasRenderingContext2D,
    size: Size,
    private readonly density: number,
    readonly palette: Palette,
  ) {
    ({ width: this.width, height: this.height } = size);
    context.setTransform(density, 0, 0, density, 0, 0);
    context.font = palette.font;
    context.textBaseline = 'middle';
    this.box(palette.canvas, 0, 0, this.width + 1, this.height + 1);
  }

  /** At least one pixel of the screen wide and high, and safe far outside the canvas. */
  box(color: string, left: number, top: number, right: number, bottom: number): void {
    const { density } = this;
    const x = Math.round(Math.max(left, -8) * density);
    const y = Math.round(top * density);
    const width = Math.max(Math.round(Math.min(right, this.width + 8) * density) - x, 1);
    const height = Math.max(Math.round(bottom * density) - y, 1);
    this.use(color);
    this.context.fillRect(x / density, y / density, width / density, height / density);
  }

  vertical(color: string, x: number, top: number, bottom: number): void {
    this.box(color, x, top, x + 1, bottom);
  }

  horizontal(color: string, y: number, left = 0, right = this.width): void {
    this.box(color, left, y, right, y + 1);
  }

  outline(color: string, left: number, top: number, right: number, bottom: number, weight = 1) {
    this.box(color, left, top, right, top + weight);
    this.box(color, left, bottom - weight, right, bottom);
    this.box(color, left, top, left + weight, bottom);
    this.box(color, right - weight, top, right, bottom);
  }

  /** Diagonal stripes, for what is not real data. */
  hatch(color: string, left: number, top: number, right: number, bottom: number): void {
    const [from, to, height] = [Math.max(left, 0), Math.min(right, this.width), bottom - top];
    if (to <= from) return;
    this.clipped(from, top, to, bottom, () => {
      this.stroke(color, 1, (path) => {
        for (let x = Math.floor((from - height) / 7) * 7; x < to; x += 7) {
          path.moveTo(x, bottom);
          path.lineTo(x + height, top);
        }
      });
    });
  }

  stroke(color: string, weight: number, trace: (path: CanvasPath) => void): void {
    this.context.beginPath();
    trace(this.context);
    this.context.strokeStyle = color;
    this.context.lineWidth = weight;
    this.context.lineJoin = 'bevel';
    this.context.stroke();
  }

  fill(color: string, trace: (path: CanvasPath) => void): void {
    this.context.beginPath();
    trace(this.context);
    this.use(color);
    this.context.fill();
  }

  polygon(color: string, corners: [number, number][]): void {
    this.fill(color, (path) => corners.forEach(([x, y]) => path.lineTo(x, y)));
  }

  translucent(alpha: number, draw: () => void): void {
    this.context.globalAlpha = alpha;
    draw();
    this.context.globalAlpha = 1;
  }

  clipped(left: number, top: number, right: number, bottom: number, draw: () => void): void {
    this.context.save();
    this.context.beginPath();
    this.context.rect(left, top, right - left, bottom - top);
    this.context.clip();
    draw();
    this.context.restore();
    this.color = '';
  }

  measure(text: string): number {
    let width = 0;
    for (const character of text) width += this.widthOf(character);
    return width;
  }

  /** Draws what fits in `room`, centred on `y`. Returns the width used, which is all if it was cut. */
  label(color: string, text: string, x: number, y: number, room = Infinity): number {
    const roomBeforeEllipsis = room - this.widthOf('…');
    let [width, fitting] = [0, 0];
    for (const character of text) {
      width += this.widthOf(character);
      if (width > room) break;
      if (width <= roomBeforeEllipsis) fitting += character.length;
    }
    if (width <= room || fitting >= 2) {
      this.use(color);
      const shown = width <= room ? text : `${text.slice(0, fitting)}…`;
      this.context.fillText(shown, Math.round(x), Math.round(y) + 0.5);
    }
    return Math.min(width, room);
  }

  /** A label on a plate, so that it can be read over anything. */
  tag(color: string, plate: string, text: string, x: number, y: number): void {
    this.box(plate, x - 4, y - 7, x + this.measure(text) + 4, y + 8);
    this.label(color, text, x, y);
  }

  private widthOf(character: string): number {
    let width = characterWidths.get(character);
    if (width === undefined) {
      width = this.context.measureText(character).width;
      characterWidths.set(character, width);
    }
    return width;
  }

  private use(color: string): void {
    if (color !== this.color) this.context.fillStyle = this.color = color;
  }
}
