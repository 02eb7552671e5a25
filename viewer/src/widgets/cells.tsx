/** What tables and lists show again and again. */
import type { ComponentChildren } from 'preact';
import type { Color, Ns, Site } from '../api/common';
import { formatCount, formatDuration, fullLocation, shortLocation } from '../base/format';
import { clamp } from '../base/numbers';
import { budgetLevel } from '../state/settings';
import { palette } from '../state/theme';
import type { Column } from './Table';

/** A zone's name, beside the colour that it has on the timeline. */
export function ZoneName({ name, color, place }: { name: string; color: Color; place?: string }) {
  return (
    <span class="zone-name" title={place ? `${name} (${place})` : name}>
      <i style={{ background: palette.value.swatch(name, color).fill }} />
      <bdi>
        {name}
        {place && <span class="dim"> ({place})</span>}
      </bdi>
    </span>
  );
}

export function SiteName({ site }: { site: Site | null }) {
  if (!site) return <span class="dim">No zone</span>;
  return (
    <ZoneName name={site.name} color={site.color} place={site.shares_name && shortLocation(site)} />
  );
}

export function Location({ of }: { of: Pick<Site, 'file' | 'line'> }) {
  return (
    <span class="dim" title={fullLocation(of)}>
      {shortLocation(of)}
    </span>
  );
}

/** Text over a bar that is `share` of the width long. */
export function Meter({ share, children }: { share: number; children: ComponentChildren }) {
  return (
    <span class="meter" style={{ '--share': `${clamp(share || 0, 0, 1) * 100}%` }}>
      {children}
    </span>
  );
}

export function FrameTime({ ns }: { ns: Ns }) {
  return <span class={`frame-time budget-${budgetLevel(ns)}`}>{formatDuration(ns)}</span>;
}

export const exactly = (ns: Ns): string => `${formatCount(ns)} ns`;

export function durationColumn<Row>(title: string, read: (row: Row) => Ns): Column<Row> {
  const cell = (row: Row) => <span title={exactly(read(row))}>{formatDuration(read(row))}</span>;
  return { title, width: 72, numeric: true, cell };
}

export function countColumn<Row>(title: string, read: (row: Row) => number): Column<Row> {
  return { title, width: 88, numeric: true, cell: (row) => formatCount(read(row)) };
}
