/** A dialog that picks a site, or one of its run-time names, by part of its name, function or file. */
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Site } from '../../api/common';
import { formatDuration } from '../../base/format';
import { clamp } from '../../base/numbers';
import { Answer, Empty, More, Progress } from '../../widgets/Answer';
import { Location, SiteName } from '../../widgets/cells';
import { Dialog } from '../../widgets/Dialog';
import { mostOf, useQuery } from '../../widgets/queries';
import type { SiteStatistics } from './api';

const RANKED = 1000;
const SHOWN = 100;

/** The whole name, its start, a part of it, and last the function or the file. */
const [WHOLE, START, PART, ELSEWHERE] = [0, 1, 2, 3];

function matchOf({ site }: SiteStatistics, search: string): number {
  const place = site.name.toLowerCase().indexOf(search.toLowerCase());
  if (place === 0) return site.name.length === search.length ? WHOLE : START;
  return place > 0 ? PART : ELSEWHERE;
}

const idOf = ({ site }: SiteStatistics) => `${site.id} ${site.name}`;

/** Sites come from the index at once, but run-time names take a scan. */
function useMatches(search: string, runTimeNames: boolean) {
  const query = { search: search || undefined, ...mostOf('total_ns', RANKED) } as const;
  const sites = useQuery('statistics', query);
  const names = useQuery('statistics', runTimeNames && search ? { ...query, by_name: true } : null);
  const ofSites = sites.data?.rows ?? [];
  const listed = new Set(ofSites.map(idOf));
  const ofNames = (names.data?.rows ?? []).filter(
    (row) => !listed.has(idOf(row)) && matchOf(row, search) < ELSEWHERE,
  );
  const rows = [...ofSites, ...ofNames].sort(
    (a, b) => matchOf(a, search) - matchOf(b, search) || b.total_ns - a.total_ns,
  );
  const awaitsNames = runTimeNames && search !== '' && !names.current;
  return {
    sites,
    names,
    rows: rows.slice(0, SHOWN),
    total: Math.max(
      (sites.data?.total ?? 0) + ofNames.length,
      ofNames.length && (names.data?.total ?? 0),
    ),
    awaitsNames,
    /** A site whose name starts with the text is good enough, and is not kept waiting. */
    isSettled:
      sites.current && (!awaitsNames || ofSites.some((row) => matchOf(row, search) <= START)),
  };
}

interface Props {
  title: string;
  runTimeNames?: boolean;
  onChoose: (site: Site) => void;
  onClose: () => void;
}

export function SiteSearch({ title, runTimeNames = false, onChoose, onClose }: Props) {
  const [search, setSearch] = useState('');
  const [wantedRow, setWantedRow] = useState(0);
  const [entered, setEntered] = useState(false);
  const { sites, names, rows, total, awaitsNames, isSettled } = useMatches(search, runTimeNames);
  const cursor = Math.min(wantedRow, Math.max(rows.length - 1, 0));

  function choose({ site }: SiteStatistics): void {
    onClose();
    onChoose(site);
  }

  // The arrows and Enter may come before the answer to the last letter.
  useEffect(() => {
    if (!entered || !isSettled) return;
    setEntered(false);
    if (rows[cursor]) choose(rows[cursor]);
  });
  useLayoutEffect(() => {
    document.getElementById(`found-${cursor}`)?.scrollIntoView({ block: 'nearest' });
  }, [cursor]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) setWantedRow(clamp((isSettled ? cursor : wantedRow) + step, 0, SHOWN - 1));
    else if (event.key === 'Enter') setEntered(true);
    else return;
    event.preventDefault();
  }

  const option = (row: SiteStatistics, index: number) => (
    <div
      id={`found-${index}`}
      role="option"
      aria-selected={index === cursor}
      onPointerMove={() => setWantedRow(index)}
      onClick={() => choose(row)}
    >
      <SiteName site={row.site} />
      <Location of={row.site} />
      <span class="line-value">
        {row.count === 0 && row.unfinished > 0 ? 'unfinished' : formatDuration(row.total_ns)}
      </span>
    </div>
  );
  return (
    <Dialog title={title} onClose={onClose}>
      <input
        type="text"
        role="combobox"
        aria-label="Zone, function or file"
        aria-expanded
        aria-controls="found"
        aria-activedescendant={`found-${cursor}`}
        placeholder="Zone, function or file"
        spellcheck={false}
        maxLength={500}
        value={search}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setSearch(event.currentTarget.value);
          setWantedRow(0);
          setEntered(false);
        }}
      />
      <div id="found" class="found" role="listbox" aria-label="Zones, the best match first">
        <Answer of={sites}>
          {() =>
            rows.length > 0 ? rows.map(option) : !awaitsNames && <Empty title="No zone matches" />
          }
        </Answer>
      </div>
      <More shown={SHOWN} of={total}>
        Type more of the name.
      </More>
      {names.job && <Progress job={names.job} cancel={names.cancel} />}
      {names.failure && <p class="dim">Run-time names were not searched. {names.failure}</p>}
    </Dialog>
  );
}
