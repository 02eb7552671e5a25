/** The places in the source that mark zones. While a program is connected, they can be switched. */
import { signal } from '@preact/signals';
import type { Site } from '../api/common';
import type { LiveSite, SiteChange, SiteStatus } from '../api/live';
import { formatDuration, fullLocation, parseDuration, plural } from '../base/format';
import { post } from '../net/client';
import { findSite } from '../state/actions';
import { attempt, notify } from '../state/notices';
import { scope } from '../state/selection';
import { liveState } from '../state/trace';
import { Answer } from '../widgets/Answer';
import { Location, SiteName } from '../widgets/cells';
import { SearchBox, Select, TextField } from '../widgets/controls';
import { type Column, Table } from '../widgets/Table';
import { usePages } from '../widgets/use-pages';
import { Nothing, pointAtSite, Toolbar } from './parts';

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
  { title: 'Zone', width: 160, grow: 2, cell: (site) => <SiteName site={site} /> },
  { title: 'Function', width: 160, grow: 2, cell: (site) => site.function },
  {
    title: 'Source',
    width: 200,
    grow: 3,
    cell: (site) => <span class="dim">{fullLocation(site)}</span>,
  },
];

function Heading({ total, note }: { total?: number; note: string }) {
  return (
    <Toolbar limits="time and thread">
      <SearchBox
        label="Filter sites"
        value={search.value}
        onChange={(text) => (search.value = text)}
      />
      <span class="dim">{total !== undefined && `${plural(total, 'site')}. ${note}`}</span>
    </Toolbar>
  );
}

function NoSites() {
  return (
    <Nothing of="sites" search={search.value}>
      A site appears once the program has run through it.
    </Nothing>
  );
}

function RecordedSites() {
  const asked = usePages('sites', { ...scope.value, search: search.value || undefined });
  return (
    <>
      <Heading
        total={asked.data?.total}
        note="Statuses and thresholds can be set while a program is connected."
      />
      <Answer of={asked}>
        {({ total }) =>
          total === 0 ? (
            <NoSites />
          ) : (
            <Table
              label="Sites"
              rows={asked.rows}
              columns={RECORDED_COLUMNS}
              onOpen={findSite}
              onPoint={(site) => pointAtSite({ site })}
            />
          )
        }
      </Answer>
    </>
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
    { title: 'Zone', width: 160, grow: 2, cell: ({ name }) => <bdi title={name}>{name}</bdi> },
    {
      title: 'Status',
      width: 200,
      cell: ({ name, status }) => (
        <Select
          label={`Status of ${name}`}
          value={status}
          options={STATUSES}
          onChange={(to) => change({ name, status: to })}
        />
      ),
    },
    {
      title: 'Keep only from',
      width: 170,
      hint: 'Shorter zones are discarded, and counted',
      cell: ({ name, threshold_ns: ns, source_threshold_ns: given }) => (
        <TextField
          label={`Threshold of ${name}`}
          placeholder={given ? `${formatDuration(given)}, in the source` : 'any length'}
          value={ns >= 0 ? formatDuration(ns) : ''}
          onChange={(text) => setThreshold(name, text)}
        />
      ),
    },
    { title: 'Source', width: 160, grow: 2, cell: (site) => <Location of={site} /> },
  ];
  return (
    <>
      <Heading
        total={asked.data?.total}
        note="A change applies at once to all sites of that name."
      />
      <Answer of={asked}>
        {({ total }) =>
          total === 0 ? <NoSites /> : <Table label="Sites" rows={asked.rows} columns={columns} />
        }
      </Answer>
    </>
  );
}

export function SitesPanel() {
  return liveState.value === 'connected' ? <LiveSites /> : <RecordedSites />;
}
