/** Fits a table's columns into its width. If one line is too short, each row takes several. */

export interface ColumnSize {
  /** In pixels. A track that grows can also give up some of this. */
  width: number;
  /** By how much, in steps of about a word. */
  grow?: number;
}

interface Fold {
  lines: number;
  /** For CSS's grid. The first column has the first to itself; the rest fill the others by lines. */
  template: string;
  least: number;
}

const leastOf = ({ width, grow }: ColumnSize) =>
  grow ? Math.min(Math.max(0.7 * width, 64), width) : width;

function foldInto(lines: number, [first, ...rest]: readonly ColumnSize[]): Fold {
  const across = Math.ceil(rest.length / lines);
  const tracks = Array.from({ length: across }, (_, place) =>
    rest.filter((_, i) => i % across === place),
  );
  const sizes = [first ? [first] : [], ...tracks].map((sharing, place) => {
    // Only the last one grows far, so that figures stay near their names on a wide screen.
    const step = place === across ? 2000 : 80;
    return {
      least: Math.max(0, ...sharing.map(leastOf)),
      most: Math.max(0, ...sharing.map(({ width, grow = 0 }) => width + grow * step)),
    };
  });
  return {
    lines,
    template: sizes.map(({ least, most }) => `minmax(${least}px, ${most}px)`).join(' '),
    least: sizes.reduce((sum, { least }) => sum + least, 0),
  };
}

export function foldColumns(columns: readonly ColumnSize[], room: number): Fold {
  for (let lines = 1; ; lines++) {
    const fold = foldInto(lines, columns);
    if (fold.least <= room || lines >= columns.length - 1) return fold;
  }
}
