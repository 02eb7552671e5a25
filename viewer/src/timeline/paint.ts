/** One painting of the timeline: draw what is at hand, then ask for what it lacked. */
import type { TrackSpan } from '../api/common';
import { DEPTH_HEIGHT, depthTop, kinds, type Row, type TrackRow } from '../plugin/kind';
import { selectedSpan } from '../state/selection';
import { destination, following, followOn, view } from '../state/view';
import { waitingCaches } from '../tiles/cache';
import { Scene } from '../tiles/scene';
import type { Pen } from '../widgets/pen';
import { stripsOf } from './layout';
import { paintBookmarks, paintRuler, paintSelection } from './paint-ruler';
import { headHeight, type Region, regions, rowUnderRuler } from './rows';

function outlineSpan(pen: Pen, scene: Scene, row: TrackRow, span: TrackSpan, weight: number) {
  if (span.track !== row.id || span.depth >= row.depths) return;
  const [left, top] = [scene.x(span.begin), depthTop(row, span.depth)];
  const right = Math.max(scene.x(span.end), left + 3);
  if (right < 0 || left > pen.width) return;
  pen.outline(pen.palette.text, left - 1, top - 1, right, top + DEPTH_HEIGHT, weight);
}

function paintRow(pen: Pen, scene: Scene, row: Row, region: Region, hovered?: TrackSpan) {
  const bottom = row.top + row.height;
  if (row.type === 'heading') pen.box(pen.palette.surface, 0, row.top, pen.width, bottom);
  else if (row.type === 'own') row.source.paint(pen, scene, row);
  else for (const { strip, top } of stripsOf(row)) strip.paint(pen, scene, row, row.top + top);
  if (row.process) {
    const isFirst = region.rows.find(({ process }) => process === row.process) === row;
    for (const kind of kinds.value) kind.paintOverRow?.(pen, scene, row, isFirst);
  }
  pen.horizontal(pen.palette.grid, bottom - 1);
  if (row.type !== 'track') return;
  if (hovered) outlineSpan(pen, scene, row, hovered, 1);
  if (selectedSpan.value) outlineSpan(pen, scene, row, selectedSpan.value, 2);
}

export function paintTimeline(pen: Pen, hovered?: TrackSpan): void {
  const scene = new Scene(view.value, pen.width);
  for (const kind of kinds.value) kind.paintUnder?.(pen, scene);
  for (const region of regions.value) {
    pen.clipped(0, region.top, pen.width, region.bottom, () => {
      for (const row of region.rows) paintRow(pen, scene, row, region, hovered);
    });
    if (region.rows[0]?.pinned) pen.horizontal(pen.palette.accent, region.bottom - 1);
  }
  for (const kind of kinds.value) kind.paintOver?.(pen, scene);

  paintRuler(pen, scene, headHeight.value);
  rowUnderRuler.value?.paint(pen, scene, rowUnderRuler.value);
  paintBookmarks(pen, scene);
  paintSelection(pen, scene);
  // In a glide this asks for where it ends, so that the tiles are there on arrival.
  scene.fetch(destination.value);
  if (following.value) followOn(waitingCaches.value === 0);
}
