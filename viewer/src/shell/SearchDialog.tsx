/** Picks a site for Find zone, by part of its name, function or file. */
import { useEffect, useState } from 'preact/hooks';
import type { SiteStatistics } from '../api/zones';
import { formatDuration } from '../base/format';
import { clamp } from '../base/numbers';
import { findSite } from '../state/actions';
import { closeDialog } from '../state/dialog';
import { Answer, Empty } from '../widgets/Answer';
import { Location, SiteName } from '../widgets/cells';
import { Dialog } from '../widgets/Dialog';
import { useQuery } from '../widgets/use-query';

const SHOWN = 12;

function choose(row: SiteStatistics): void {
  closeDialog();
  findSite(row.site.id);
}

export function SearchDialog() {
  const [search, setSearch] = useState('');
  const [cursor, setCursor] = useState(0);
  const [entered, setEntered] = useState(false);
  const asked = useQuery('statistics', {
    search: search || undefined,
    sort: 'total_ns',
    descending: true,
    offset: 0,
    limit: SHOWN,
  });
  const rows = asked.data?.rows ?? [];

  // Enter may come before the answer to the last letter.
  useEffect(() => {
    if (!entered || !asked.current) return;
    setEntered(false);
    if (rows[cursor]) choose(rows[cursor]);
  });

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) setCursor(clamp(cursor + step, 0, rows.length - 1));
    else if (event.key === 'Enter') setEntered(true);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog title="Find zone" onClose={closeDialog}>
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
          setCursor(0);
        }}
      />
      <div id="found" class="found" role="listbox" aria-label="Zones, by total time">
        <Answer of={asked}>
          {() =>
            rows.length === 0 ? (
              <Empty title="No zone matches" />
            ) : (
              rows.map((row, index) => (
                <div
                  id={`found-${index}`}
                  role="option"
                  aria-selected={index === cursor}
                  onPointerMove={() => setCursor(index)}
                  onClick={() => choose(row)}
                >
                  <SiteName site={row.site} />
                  <Location of={row.site} />
                  <span class="line-value">{formatDuration(row.total_ns)}</span>
                </div>
              ))
            )
          }
        </Answer>
      </div>
    </Dialog>
  );
}
