/** The connection to a running program, and the controls over it. */
import { signal } from '@preact/signals';
import type { LiveStatus } from '../api/live';
import { baseName, formatBytes, formatDuration, formatRate, SECOND } from '../base/format';
import { post } from '../net/client';
import { dialog } from '../state/dialog';
import { attempt } from '../state/notices';
import { generation, serverFailure, summary } from '../state/trace';
import { following, setFollowing } from '../state/view';
import { Check } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { Icon } from '../widgets/Icon';
import { IGNORING_REPEATS } from '../widgets/repeats';
import { EarlierRunBanner, OpenZonesBanner } from './LiveBanners';

const [SAMPLES, SAMPLE_MS] = [60, 500];

const bandwidth = signal<number[]>([]);

let sampledAt = -Infinity;
summary.subscribe((trace) => {
  if (trace?.live?.state !== 'connected' || performance.now() - sampledAt < SAMPLE_MS) return;
  sampledAt = performance.now();
  bandwidth.value = [...bandwidth.peek(), trace.live.bytes_per_second].slice(-SAMPLES);
});

function BandwidthPlot() {
  const samples = bandwidth.value;
  const [most, first] = [Math.max(...samples, 1), SAMPLES + 1 - samples.length];
  const points = samples.map((rate, index) => `${first + index},${(1 - rate / most).toFixed(3)}`);
  return (
    <svg
      class="sparkline"
      viewBox={`1 -0.1 ${SAMPLES - 1} 1.1`}
      preserveAspectRatio="none"
      role="img"
      aria-label="Bandwidth over the last half minute"
    >
      <polygon points={`${first},1 ${points.join(' ')} ${SAMPLES},1`} />
      <polyline points={points.join(' ')} />
    </svg>
  );
}

function Controls({ live }: { live: LiveStatus }) {
  const follows = following.value;
  return (
    <>
      <Check
        label="Sampling"
        value={live.sampling}
        onChange={(on) => attempt(post('live/sampling', { on }))}
      />
      <Check
        label="Context switches"
        value={live.switches}
        onChange={(on) => attempt(post('live/switches', { on }))}
      />
      <button
        class="follow"
        title="Recording goes on either way (Space)"
        onClick={() => setFollowing(!follows)}
      >
        <Icon name={follows ? 'pause' : 'follow'} />
        {follows ? 'Pause view' : 'Follow'}
      </button>
      <button onClick={() => attempt(post(live.suspended ? 'live/resume' : 'live/suspend', {}))}>
        {live.suspended ? 'Resume recording' : 'Suspend recording'}
      </button>
      {live.parameters.length > 0 && (
        <button onClick={() => (dialog.value = 'parameters')}>Parameters</button>
      )}
      {live.flight_recorder && (
        <button onClick={() => (dialog.value = 'snapshot')}>Flight snapshot</button>
      )}
    </>
  );
}

/** `tone` is a class of the dot beside the label. */
function describe(live: LiveStatus): { label: string; tone: string; detail?: string } {
  const { state, detail } = live;
  if (serverFailure.value) return { label: 'No answer', tone: 'silent' };
  if (state === 'waiting') return { label: 'Waiting', tone: 'waiting', detail };
  if (state === 'disconnected')
    return {
      label: 'Disconnected',
      tone: 'ended',
      detail: live.awaits_restart ? `Waiting for a restart; ${detail}` : detail,
    };
  if (live.stopped_ns)
    return {
      label: 'Program stopped',
      tone: 'silent',
      detail: `for ${Math.floor(live.stopped_ns / SECOND)} s: by a debugger or a signal, or it is out of reach`,
    };
  if (live.suspended) return { label: 'Connected, suspended', tone: 'waiting' };
  if (!live.recording) return { label: 'Connected, not recording', tone: 'waiting', detail };
  return { label: 'Connected', tone: 'connected', detail };
}

function SavedState({ live: { saved, file, file_is_named } }: { live: LiveStatus }) {
  const path = file_is_named ? file : saved?.path;
  const isAll = file_is_named || saved?.whole;
  return (
    <span class="dim saved-state" title={path ?? `For now it is kept in ${file}`}>
      {isAll && `Saved in ${baseName(path ?? '')}`}
      {!isAll && (saved ? `Saved up to ${formatDuration(saved.end)}` : 'Not saved')}
    </span>
  );
}

function Buttons({ live, runs }: { live: LiveStatus; runs: boolean }) {
  const hasEnded = live.state === 'disconnected';
  return (
    <div class="buttons" {...IGNORING_REPEATS}>
      {runs && <Controls live={live} />}
      {hasEnded && !live.awaits_restart ? (
        <button
          title="Begin a new run. This one is kept."
          onClick={() => attempt(post('live/start', {}))}
        >
          Start again
        </button>
      ) : (
        <button
          title="Detach, or end the command. The data stays."
          onClick={() => attempt(post('live/stop', {}))}
        >
          {hasEnded ? 'Stop waiting' : 'Stop'}
        </button>
      )}
      {live.file && (
        <>
          <button class={hasEnded ? 'primary' : ''} onClick={() => (dialog.value = 'save')}>
            Save
          </button>
          <SavedState live={live} />
        </>
      )}
    </div>
  );
}

export function LiveBar({ live }: { live: LiveStatus }) {
  const { label, tone, detail } = describe(live);
  const runs = live.state === 'connected' && tone !== 'silent';
  return (
    <>
      <section class="live-bar" aria-label="Live">
        <strong class={`live-state ${tone}`} role="status" title={live.target}>
          {label}
        </strong>
        {detail && (
          <span class="dim" title={detail}>
            {detail}
          </span>
        )}
        {runs && <BandwidthPlot />}
        <Facts
          inline
          of={[
            ['Bandwidth', runs && `${formatBytes(live.bytes_per_second)}/s`],
            ['Received', live.state !== 'waiting' && formatBytes(live.received_bytes)],
            ['Memory', runs && formatBytes(live.memory_bytes)],
            ['Backlog', runs && formatBytes(live.backlog_bytes)],
            [
              'Frame rate',
              runs &&
                live.frame_ns !== null &&
                `${formatRate(live.frame_ns)}, ${formatDuration(live.frame_ns)}`,
            ],
          ]}
        />
        {!serverFailure.value && <Buttons live={live} runs={runs} />}
      </section>
      {live.state === 'connected' && <OpenZonesBanner key={generation.value} />}
      {live.earlier && <EarlierRunBanner earlier={live.earlier} />}
    </>
  );
}
