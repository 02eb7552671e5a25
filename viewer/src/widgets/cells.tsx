/** What tables and lists show again and again. */
import type { ComponentChildren } from 'preact';
import type { Color, Ns, Site } from '../api/common';
import type { Call } from '../api/stacks';
import {
  formatCount,
  formatDuration,
  formatShare,
  fullLocation,
  shortLocation,
} from '../base/format';
import { clamp } from '../base/numbers';
import { palette } from '../state/theme';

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
  const place = site.gpu ? 'GPU' : site.shares_name && shortLocation(site);
  return <ZoneName name={site.name} color={site.color} place={place} />;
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

export const exactly = (ns: Ns): string => `${formatCount(ns)} ns`;

/** In the colour that it has in the flame graph. */
export function CallName({ call, plain }: { call: Call; plain?: boolean }) {
  return (
    <span class="call-name">
      <ZoneName name={call.name} color={0} />
      {call.inlined && !plain && <span class="tag">inlined</span>}
    </span>
  );
}

export function CallLocation({ call }: { call: Call }) {
  return <Location of={call.file ? call : { file: call.module, line: 0 }} />;
}

export function Share({ part, of }: { part: number; of: number }) {
  return <Meter share={part / of}>{formatShare(part, of)}</Meter>;
}

export const withRemark = (value: ComponentChildren, remark: ComponentChildren) => (
  <>
    {value} <span class="dim">{remark}</span>
  </>
);

export const exactDuration = (ns: Ns) => withRemark(formatDuration(ns), ns >= 1000 && exactly(ns));
export const durationShare = (ns: Ns, whole: Ns) =>
  withRemark(formatDuration(ns), formatShare(ns, whole));
