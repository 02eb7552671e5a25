/** The places in the source that mark zones. While a program is connected, they can be switched. */
import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Page, Site } from '../../api/common';
import { formatDuration, fullLocation, parseDuration, plural } from '../../base/format';
import { post } from '../../net/client';
import { Nothing, Toolbar } from '../../panels/parts';
import { attempt, notify } from '../../state/overlays';
import { scope } from '../../state/selection';
import { liveState } from '../../state/trace';
import { Answer } from '../../widgets/Answer';
import { Location, SiteName } from '../../widgets/cells';
import { bind, SearchBox, Select, TextField } from '../../widgets/controls';
import { type Asked, usePages } from '../../widgets/queries';
import { type Column, column, Table } from '../../widgets/Table';
import type { LiveSite, SiteChange, SiteStatus } from './api';
import { findSite, pointAtSite } from './state';

const search = signal('');

const STATUSES: [SiteStatus, string][] = [
  ['on', 'On'],
  ['off', 'Off'],
  ['force-on', 'Force on'],
  ['off-with-descendants', 'Off with descendants'],
  ['on-without-children', 'On without children'],
  ['force-on-without-children', 'Force on without children'],
];

const RECORDED_COLUMNS: Column<Site>[] = [
  column.text('Zone', { width: 160, grow: 2 }, (site) => <SiteName site={site} />),
  column.text('Function', { width: 160, grow: 2 }, (site) => site.function),
  column.text('Source', { width: 200, grow: 3 }, (site) => (
    <span class="dim">{fullLocation(site)}</span>
  )),
];

function SiteList({
  of,
  note,
  children,
}: {
  of: Asked<Page<unknown>>;
  note: string;
  children: VNode;
}) {
  const nothing = (
    <Nothing of="sites" search={search.value}>
      A site appears once the program has run through it.
    </Nothing>
  );
  return (
    <>
      <Toolbar limits="time and thread">
        <SearchBox label="Filter sites" {...bind(search)} />
        <span class="dim">{of.data && `${plural(of.data.total, 'site')}. ${note}`}</span>
      </Toolbar>
      <Answer of={of} empty={nothing}>
        {children}
      </Answer>
    </>
  );
}

function RecordedSites() {
  const asked = usePages('sites', { ...scope.value, search: search.value || undefined });
  return (
    <SiteList of={asked} note="Statuses and thresholds can be set while a program is connected.">
      <Table
        label="Sites"
        rows={asked.rows}
        columns={RECORDED_COLUMNS}
        onOpen={findSite}
        onPoint={(site) => pointAtSite({ site })}
      />
    </SiteList>
  );
}

function LiveSites() {
  const asked = usePages('live/sites', { ...scope.value, search: search.value || undefined });
  const change = (to: SiteChange) => attempt(post('live/site', to).finally(asked.retry));
  const setThreshold = (name: string, text: string) => {
    const threshold = text.trim() === '' ? -1 : text.trim() === '0' ? 0 : parseDuration(text);
    if (threshold !== null) change({ name, threshold_ns: threshold });
    else notify(`“${text}” is not a duration. Write it like 500ns, 3us, 1.5ms or 2s.`, true);
  };
  const columns: Column<LiveSite>[] = [
    column.text('Zone', { width: 160, grow: 2 }, ({ name }) => <bdi title={name}>{name}</bdi>),
    column.text('Status', { width: 200 }, ({ name, status }) => (
      <Select
        label={`Status of ${name}`}
        value={status}
        options={STATUSES}
        onChange={(to) => change({ name, status: to })}
      />
    )),
    column.text(
      'Keep only from',
      { width: 170, hint: 'Shorter zones are discarded, and counted' },
      ({ name, threshold_ns: ns, source_threshold_ns: given }) => (
        <TextField
          label={`Threshold of ${name}`}
          placeholder={given ? `${formatDuration(given)}, in the source` : 'any length'}
          value={ns >= 0 ? formatDuration(ns) : ''}
          onChange={(text) => setThreshold(name, text)}
        />
      ),
    ),
    column.text('Source', { width: 160, grow: 2 }, (site) => <Location of={site} />),
  ];
  return (
    <SiteList of={asked} note="A change applies at once to all sites of that name.">
      <Table label="Sites" rows={asked.rows} columns={columns} />
    </SiteList>
  );
}

export function SitesPanel() {
  return liveState.value === 'connected' ? <LiveSites /> : <RecordedSites />;
}
