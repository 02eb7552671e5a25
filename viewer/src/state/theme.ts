/** The theme, and its colours for canvases. They are defined once, in styles/theme.css. */
import { computed, signal } from '@preact/signals';
import type { Color } from '../api/common';
import { contrast, fromCss, hashText, mix, toCss } from '../base/color';
import { chosenTheme } from './settings';

/** How to draw a zone of one colour. */
export interface Swatch {
  fill: string;
  text: string;
  /** For slivers, which need more contrast to be seen at all. */
  thin: string;
  /** For merged zones, and for those that a highlight leaves out. */
  band: string;
  faded: string;
}

const HUES = 10;
const [DARK_TEXT, LIGHT_TEXT] = [0x10141a, 0xf7f9fc];

const systemDark = matchMedia('(prefers-color-scheme: dark)');
const systemIsDark = signal(systemDark.matches);
systemDark.addEventListener('change', () => (systemIsDark.value = systemDark.matches));

const themeName = computed(() => {
  const chosen = chosenTheme.value;
  return chosen !== 'system' ? chosen : systemIsDark.value ? 'dark' : 'light';
});

export function toggleTheme(): void {
  chosenTheme.value = themeName.value === 'dark' ? 'light' : 'dark';
}

function applyTheme(name: string) {
  document.documentElement.dataset.theme = name;
  const style = getComputedStyle(document.documentElement);
  const known = new Map<string, string>();
  const read = (variable: string): string => {
    const value = known.get(variable) ?? style.getPropertyValue(`--${variable}`).trim();
    known.set(variable, value);
    return value;
  };
  const [background, foreground] = [fromCss(read('canvas')), fromCss(read('text'))];
  // A second shade of each hue makes it rarer that neighbours look alike.
  const hues = Array.from({ length: HUES }, (_, i) => fromCss(read(`hue-${i}`))).flatMap((hue) => [
    hue,
    mix(hue, 0, 0.15),
  ]);
  const swatches = new Map<Color, Swatch>();

  /** A program's colours were not chosen for this background. */
  const visible = (color: Color, least: number) =>
    contrast(color, background) < least ? mix(color, foreground, least / 6) : color;

  /** The program's own colour, toned to suit the theme, or else one that follows from the name. */
  function swatch(name: string, color: Color): Swatch {
    const key = color || -1 - (hashText(name) % hues.length);
    let found = swatches.get(key);
    if (!found) {
      const fill = hues[-1 - key] ?? visible(mix(color, background, 0.22), 1.4);
      found = {
        fill: toCss(fill),
        text: toCss(
          contrast(fill, DARK_TEXT) > contrast(fill, LIGHT_TEXT) ? DARK_TEXT : LIGHT_TEXT,
        ),
        thin: toCss(mix(fill, foreground, 0.1)),
        band: toCss(mix(fill, background, 0.42)),
        faded: toCss(mix(fill, background, 0.64)),
      };
      if (swatches.size > 4096) swatches.clear();
      swatches.set(key, found);
    }
    return found;
  }

  return {
    font: `11px ${read('sans')}`,
    canvas: read('canvas'),
    surface: read('surface'),
    raised: read('raised'),
    line: read('line'),
    grid: read('grid'),
    text: read('text'),
    dim: read('dim'),
    accent: read('accent'),
    warning: read('warning'),
    danger: read('danger'),
    bookmark: read('bookmark'),
    /** Any other of the theme's colours. */
    named: read,
    swatch,
    /** The program's own colour, for lines and small marks. */
    ink: (color: Color) => toCss(visible(color, 2.4)),
  };
}

export type Palette = ReturnType<typeof applyTheme>;

export const palette = computed(() => applyTheme(themeName.value));
