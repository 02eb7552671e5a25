/** What the lists of zones share, also with other kinds. */
import type { ComponentChild } from 'preact';
import type { Site } from '../../api/common';
import { Nothing } from '../../panels/parts';
import { fromKinds, kinds } from '../../plugin/kind';
import { Location, SiteName } from '../../widgets/cells';
import type { Fact } from '../../widgets/Facts';
import { type Column, column } from '../../widgets/Table';
import { ZONE_REPAIRED, ZONE_UNFINISHED, type ZoneDetails } from './api';

declare module '../../plugin/kind' {
  interface Kind {
    /** For a zone's tooltip and details. */
    useZoneFacts?: (zone: ZoneDetails | null | undefined) => Fact[];
    /** If the trace has something else that shows what ran: a sentence that leads there. */
    insteadOfZones?: () => ComponentChild;
  }
  interface Slots {
    aboveZoneFacts: { zone: ZoneDetails };
    aboveZoneStack: { zone: ZoneDetails };
    belowZoneStack: { zone: ZoneDetails };
  }
}

export const useKindsFacts = (zone: ZoneDetails | null | undefined): Fact[] =>
  kinds.value.flatMap((kind) => kind.useZoneFacts?.(zone) ?? []);

export const insteadOfZones = () => fromKinds((kind) => kind.insteadOfZones?.()).find(Boolean);

export function zoneCaveat(flags: number): string {
  if (flags & ZONE_UNFINISHED) return 'Unfinished: still open where the trace or its thread ends.';
  return flags & ZONE_REPAIRED ? 'Its end was missing or out of order, so Lapse placed it.' : '';
}

export function NoZones({ search }: { search?: string }) {
  return (
    <Nothing of="zones" search={search}>
      Mark code with <code>LAPSE_ZONE("name")</code> and record again.{insteadOfZones()}
    </Nothing>
  );
}

export const siteColumn: Column<{ site: Site | null }> = column.text(
  'Zone',
  { width: 170, grow: 3 },
  ({ site }) => <SiteName site={site} />,
);

export const sourceColumn: Column<{ site: Site | null }> = column.text(
  'Source',
  { width: 110, grow: 1 },
  ({ site }) => site && <Location of={site} />,
);
