/** The connection to a running program, and the controls over it. */
import { batch, signal } from '@preact/signals';
import type { EarlierRun, LiveStatus } from '../api/live';
import { baseName, formatBytes, formatDuration, SECOND } from '../base/format';
import { post } from '../net/client';
import { kinds, panel, Slot } from '../plugin/kind';
import { attempt, dialog } from '../state/overlays';
import { compareBase } from '../state/selection';
import { generation, serverFailure, summary } from '../state/trace';
import { following, setFollowing } from '../state/view';
import { IGNORING_REPEATS, Link } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { Icon, IconButton } from '../widgets/Icon';
import { ParametersDialog, SaveDialog } from './LiveDialogs';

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

const command = (route: `live/${'suspend' | 'resume' | 'start' | 'stop'}`) => () =>
  attempt(post(route, {}));

function Controls({ live }: { live: LiveStatus }) {
  const follows = following.value;
  return (
    <>
      <Slot of="liveControls" live={live} />
      <button
        class="follow"
        title="Recording goes on either way (Space)"
        onClick={() => setFollowing(!follows)}
      >
        <Icon name={follows ? 'pause' : 'follow'} />
        {follows ? 'Pause view' : 'Follow'}
      </button>
      <button onClick={command(live.suspended ? 'live/resume' : 'live/suspend')}>
        {live.suspended ? 'Resume recording' : 'Suspend recording'}
      </button>
      {live.parameters.length > 0 && (
        <button onClick={() => (dialog.value = <ParametersDialog />)}>Parameters</button>
      )}
      {live.flight_recorder && (
        <button onClick={() => (dialog.value = <SaveDialog of="snapshot" />)}>
          Flight snapshot
        </button>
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
        <button title="Begin a new run. This one is kept." onClick={command('live/start')}>
          Start again
        </button>
      ) : (
        <button title="Detach, or end the command. The data stays." onClick={command('live/stop')}>
          {hasEnded ? 'Stop waiting' : 'Stop'}
        </button>
      )}
      {live.file && (
        <>
          <button
            class={hasEnded ? 'primary' : ''}
            onClick={() => (dialog.value = <SaveDialog of="run" />)}
          >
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
            ...kinds.value.flatMap((kind) => (runs && kind.liveFacts?.(live)) || []),
          ]}
        />
        {!serverFailure.value && <Buttons live={live} runs={runs} />}
      </section>
      {live.state === 'connected' && <Slot of="liveBanners" key={generation.value} />}
      {live.earlier && <EarlierRunBanner earlier={live.earlier} />}
    </>
  );
}

const dismissedRun = signal(0);

function EarlierRunBanner({ earlier }: { earlier: EarlierRun }) {
  if (dismissedRun.value === earlier.run) return null;
  const compare = () =>
    batch(() => {
      compareBase.value = earlier.path;
      panel.value = 'compare';
    });
  return (
    <section class="banner earlier-run" aria-label="Earlier run">
      <span class="banner-text" title={`${earlier.path}\n${earlier.detail}`}>
        This is a new run. The one before is kept in <code>{earlier.path}</code>
      </span>
      <Link onClick={compare}>Compare with it</Link>
      {!earlier.saved && (
        <Link onClick={() => (dialog.value = <SaveDialog of="earlier" />)}>Save it</Link>
      )}
      <span class="spacer" />
      <IconButton icon="close" label="Dismiss" onClick={() => (dismissedRun.value = earlier.run)} />
    </section>
  );
}
