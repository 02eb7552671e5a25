/** The findings in plain sentences. Each topic asks what its panel asks, and is gone if it has nothing. */
import {
  formatBytes,
  formatCount,
  formatDifference,
  formatDuration,
  formatShare,
  formatTime,
  plural,
  siteLabel,
} from '../base/format';
import type { Frame } from '../kinds/frames/api';
import { reasonFor } from '../kinds/frames/details';
import { frameTitle } from '../kinds/frames/FrameCard';
import { frameSetId, goToFrame, mainBudget } from '../kinds/frames/state';
import type { LockStatistics } from '../kinds/locks/api';
import type { PoolStatistics } from '../kinds/memory/api';
import type { Across, Spread } from '../kinds/ranks/api';
import { fromKinds } from '../plugin/kind';
import { contents, processSuffix, summary, trackName } from '../state/trace';
import { allWarnings, moreWarnings } from '../state/warnings';
import { mostOf, useQuery } from '../widgets/queries';
import { isAllScanned, outline, rangeInWords } from './outline';
import { Go, listed, Name, Topic } from './sentences';

const [FEW, SEVERAL] = [3, 5];
const ALL_ROWS = { offset: 0, limit: 1000 };
/** A frame is slow from this many times a typical one. */
const SLOW = 1.1;
/** An imbalance counts from this share of the zone's mean, and this share of the whole time. */
const [UNEVEN, NOTICEABLE] = [0.1, 0.01];

function WorstFrame({ frame }: { frame: Frame }) {
  const why = useQuery('frames/explain', { set: frameSetId.value, number: frame.number }).data;
  const duration = frame.end - frame.begin;
  const cause = why?.causes.find(({ excess_ns: ns }) => ns > 0);
  return (
    <p>
      <Go to="frames" act={() => goToFrame(frame)}>
        {frameTitle(frame)}
      </Go>{' '}
      at {formatTime(frame.begin, 3)} took <strong>{formatDuration(duration)}</strong>
      {why && duration > SLOW * why.typical_ns
        ? `, ${formatDuration(duration - why.typical_ns)} more than a typical one. `
        : '. '}
      {why?.explanation.sentence ||
        (cause && (
          <>
            <Name>{siteLabel(cause.site)}</Name> has {formatDifference(cause.excess_ns)}.{' '}
            {reasonFor(cause)}.
          </>
        ))}
    </p>
  );
}

export function Frames() {
  const [set, budget] = [frameSetId.value, mainBudget.value];
  const all = useQuery(
    'frames/statistics',
    set ? { set, budget_ns: budget, limit: SEVERAL } : null,
  ).data;
  if (!all?.count) return null;
  const isSlow = ({ begin, end }: Frame, index: number) =>
    index === 0 || end - begin > SLOW * all.p50_ns;
  return (
    <Topic title="Worst frames">
      <p>
        Of {plural(all.count, 'frame')}, the median took {formatDuration(all.p50_ns)} and the 99th
        percentile {formatDuration(all.p99_ns)}.{' '}
        {all.over_budget
          ? `${formatCount(all.over_budget)} (${formatShare(all.over_budget, all.count)})`
          : 'None'}{' '}
        took over {formatDuration(budget)}.
      </p>
      {all.worst.filter(isSlow).map((frame) => (
        <WorstFrame frame={frame} />
      ))}
    </Topic>
  );
}

const shareOf = (name: string, ns: number, all: number) => (
  <>
    <Name>{name}</Name>{' '}
    <span class="figures">
      ({formatDuration(ns)}, {formatShare(ns, all)})
    </span>
  </>
);

export function HottestCode() {
  const zones = useQuery('self_times', { limit: FEW }).data;
  const sampled = useQuery('samples/spots', { of: 'functions', ...mostOf('self_ns', FEW) }).data;
  const functions = sampled?.rows.filter(({ self_ns: ns }) => ns > 0) ?? [];
  if (!zones?.rows.length && functions.length === 0) return null;
  return (
    <Topic title="Hottest code">
      {zones && zones.rows.length > 0 && (
        <p>
          The most <Go to="statistics">self time</Go>, summed over all threads and with any waiting,
          is in{' '}
          {listed(
            zones.rows.map(({ site, self_ns: ns }) => shareOf(siteLabel(site), ns, zones.self_ns)),
          )}
          .
        </p>
      )}
      {sampled && functions.length > 0 && (
        <p>
          Of {formatDuration(sampled.sampled_ns)} of <Go to="samples">sampled processor time</Go>,
          the most is in{' '}
          {listed(functions.map(({ name, self_ns: ns }) => shareOf(name, ns, sampled.sampled_ns)))}.
        </p>
      )}
    </Topic>
  );
}

function ContendedLock({ of: { lock, ...figures } }: { of: LockStatistics }) {
  const [longest] = useQuery('locks/waits', { lock: lock.id }).data?.rows ?? [];
  return (
    <p>
      Threads <Go to="locks">waited</Go> <strong>{formatDuration(figures.wait_ns)}</strong> in all
      for <Name>{lock.name + processSuffix(lock.process)}</Name>, and{' '}
      {formatDuration(figures.max_wait_ns)} at the longest
      {longest && longest.holder > 0 && trackName(longest.holder) && (
        <>
          : <Name>{trackName(longest.track)}</Name> behind <Name>{trackName(longest.holder)}</Name>
          {longest.held_at && (
            <>
              {' '}
              in <Name>{siteLabel(longest.held_at)}</Name>
            </>
          )}
        </>
      )}
      .
    </p>
  );
}

export function Contention() {
  const locks = useQuery('locks', { offset: 0, limit: FEW }).data?.rows ?? [];
  const contended = locks.filter(({ contended: count }) => count > 0);
  return (
    locks.length > 0 && (
      <Topic title="Contention">
        {contended.length === 0 && <p>No thread waited behind another for a recorded lock.</p>}
        {contended.map((lock) => (
          <ContendedLock of={lock} />
        ))}
      </Topic>
    )
  );
}

function LeakingPool({ of }: { of: PoolStatistics }) {
  const by = of.automatic ? 'function' : undefined;
  const [most] =
    useQuery('memory/sites', { pool: of.pool, sort: 'leaked', by, offset: 0, limit: 1 }).data
      ?.rows ?? [];
  const series = contents.value.series?.find(({ id }) => id === of.pool);
  const place = by ? most?.functions[0] : most?.site && siteLabel(most.site);
  return (
    <p>
      <strong>{formatBytes(of.live_bytes)}</strong> in {plural(of.live_count, 'block')} of{' '}
      <Name>{(series?.name || 'the default pool') + processSuffix(series?.process ?? 0)}</Name> were{' '}
      <Go to="memory">not freed</Go> by the end; the peak was {formatBytes(of.peak_bytes)}.
      {most && place && (
        <>
          {' '}
          <Name>{place}</Name> allocated {formatBytes(most.live_bytes)} of what is left.
        </>
      )}
    </p>
  );
}

export function Leaks() {
  const pools = useQuery('memory', {}).data?.rows ?? [];
  const leaking = pools
    .filter(({ live_bytes: bytes }) => bytes > 0)
    .sort((a, b) => b.live_bytes - a.live_bytes);
  const unknown = pools.reduce((sum, pool) => sum + pool.unknown_bytes, 0);
  return (
    pools.length > 0 && (
      <Topic title="Leaks">
        {leaking.length === 0 && unknown === 0 && <p>All memory that was recorded was freed.</p>}
        {leaking.slice(0, FEW).map((pool) => (
          <LeakingPool of={pool} />
        ))}
        {unknown > 0 && (
          <p>The recording has gaps, in which {formatBytes(unknown)} may have been freed.</p>
        )}
      </Topic>
    )
  );
}

const WHY_UNEVEN: Partial<Record<Spread['kind'], string>> = {
  blocked: ' It was blocked there.',
  'one thread': ' No other thread ran it.',
  preempted: ' It was preempted there.',
};

function useUneven(across: Across) {
  const { begin, end } = outline().scanned;
  const rows = useQuery('imbalance', { across, ...ALL_ROWS }).data?.rows ?? [];
  return rows
    .filter(
      ({ kind, mean_ns: mean, max_ns: max }) =>
        kind !== 'wait' && max - mean > Math.max(UNEVEN * mean, NOTICEABLE * (end - begin)),
    )
    .slice(0, FEW)
    .map(({ site, kind, members, slowest, mean_ns: mean, max_ns: max }) => (
      <p>
        <Name>{siteLabel(site)}</Name> took {formatDuration(max)} on{' '}
        <Name>{trackName(slowest) || 'one of them'}</Name>,{' '}
        <strong>{formatShare(max - mean, mean)}</strong> above the{' '}
        <Go to="imbalance">
          mean of {formatCount(members)} {across}
        </Go>
        {!isAllScanned() && `, from ${rangeInWords(outline().scanned)}`}.{WHY_UNEVEN[kind]}
      </p>
    ));
}

export function Imbalance() {
  const [ofRanks, ofThreads] = [useUneven('ranks'), useUneven('threads')];
  return (
    ofRanks.length + ofThreads.length > 0 && (
      <Topic title="Imbalance">{ofRanks.length > 0 ? ofRanks : ofThreads}</Topic>
    )
  );
}

export function Warnings() {
  const [trace, warnings] = [summary.value, allWarnings.value];
  const lost = trace ? fromKinds((kind) => kind.losses?.(trace)).filter(Boolean) : [];
  const more = Math.max(warnings.length - SEVERAL, 0) + moreWarnings.value;
  return (
    lost.length + warnings.length > 0 && (
      <Topic title="Warnings">
        {lost.length > 0 && (
          <p class="caution">{lost.join(' and ')} were lost, and are in no figure here.</p>
        )}
        {warnings.slice(0, SEVERAL).map(({ text, count }) => (
          <p class="caution">
            <bdi>{text}</bdi>
            {count > 1 && ` (${formatCount(count)} times)`}
          </p>
        ))}
        {more > 0 && (
          <p>
            <Go to="info">{formatCount(more)} more</Go>
          </p>
        )}
      </Topic>
    )
  );
}

export function Changes() {
  const base = summary.value?.compare_with;
  const all = useQuery('compare', base ? { base, ...ALL_ROWS } : null).data;
  if (!base || !all) return null;
  const [verdict, ...details] = all.summary;
  return (
    <Topic title="Comparison">
      <p>
        <Go to="compare">Against</Go> <Name>{base}</Name>, with {plural(all.matched, 'zone')} in
        common: <strong>{verdict}</strong>
      </p>
      {details.map((sentence) => (
        <p>{sentence}</p>
      ))}
    </Topic>
  );
}
