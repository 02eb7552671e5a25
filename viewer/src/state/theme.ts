/** The theme, and its colours for canvases. They are defined once, in styles/theme.css. */
import { computed, signal } from '@preact/signals';
import type { Color } from '../api/common';
import { fromCss, hashText, isLight, mix, toCss } from '../base/color';
import { settings } from './settings';

/** How to draw a zone of one colour. */
export interface Swatch {
  fill: string;
  text: string;
  /** For merged zones, and for those that a highlight leaves out. */
  band: string;
  faded: string;
}

const HUES = 10;

const systemDark = matchMedia('(prefers-color-scheme: dark)');
const systemIsDark = signal(systemDark.matches);
systemDark.addEventListener('change', () => (systemIsDark.value = systemDark.matches));

export const themeName = computed(() => {
  const chosen = settings.value.theme;
  return chosen !== 'system' ? chosen : systemIsDark.value ? 'dark' : 'light';
});

function applyTheme(name: string) {
  document.documentElement.dataset.theme = name;
  const style = getComputedStyle(document.documentElement);
  const read = (variable: string) => style.getPropertyValue(`--${variable}`).trim();
  const series = (prefix: string, length: number) =>
    Array.from({ length }, (_, i) => read(`${prefix}-${i}`));
  const background = fromCss(read('canvas'));
  // A second shade of each hue makes it rarer that neighbours look alike.
  const hues = series('hue', HUES)
    .map(fromCss)
    .flatMap((hue) => [hue, mix(hue, 0, 0.15)]);
  const swatches = new Map<Color, Swatch>();

  /** The program's own colour, toned to suit the theme, or else one that follows from the name. */
  function swatch(name: string, color: Color): Swatch {
    const key = color || -1 - (hashText(name) % hues.length);
    let found = swatches.get(key);
    if (!found) {
      const fill = hues[-1 - key] ?? mix(color, background, 0.22);
      found = {
        fill: toCss(fill),
        text: isLight(fill) ? '#10141a' : '#f7f9fc',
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
    budgets: series('budget', 4),
    locks: series('lock', 3),
    plots: series('plot', 4),
    swatch,
  };
}

export type Palette = ReturnType<typeof applyTheme>;

export const palette = computed(() => applyTheme(themeName.value));
