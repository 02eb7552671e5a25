/** The connection to a running program, and the controls over it. */
import { signal } from '@preact/signals';
import type { LiveStatus } from '../api/live';
import { formatBytes, formatDuration, formatRate } from '../base/format';
import { post } from '../net/client';
import { dialog } from '../state/dialog';
import { attempt } from '../state/notices';
import { summary } from '../state/trace';
import { following, setFollowing } from '../state/view';
import { Check } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { Icon } from '../widgets/Icon';

const STATES = { waiting: 'Waiting', connected: 'Connected', disconnected: 'Disconnected' };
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

export function LiveBar({ live }: { live: LiveStatus }) {
  const connected = live.state === 'connected';
  const suspended = connected && live.suspended;
  return (
    <section class="live-bar" aria-label="Live">
      <strong
        class={`live-state ${suspended ? 'waiting' : live.state}`}
        role="status"
        title={live.target}
      >
        {STATES[live.state]}
        {suspended && ', suspended'}
      </strong>
      {live.detail && (
        <span class="dim" title={live.detail}>
          {live.detail}
        </span>
      )}
      {connected && <BandwidthPlot />}
      <Facts
        inline
        of={[
          ['Bandwidth', connected && `${formatBytes(live.bytes_per_second)}/s`],
          ['Received', live.state !== 'waiting' && formatBytes(live.received_bytes)],
          ['Memory', connected && formatBytes(live.memory_bytes)],
          ['Backlog', connected && formatBytes(live.backlog_bytes)],
          [
            'Frame rate',
            connected &&
              live.frame_ns !== null &&
              `${formatRate(live.frame_ns)}, ${formatDuration(live.frame_ns)}`,
          ],
        ]}
      />
      <div class="buttons">
        {connected && <Controls live={live} />}
        {live.state === 'disconnected' ? (
          <button onClick={() => (dialog.value = 'restart')}>Start again</button>
        ) : (
          <button
            title="Detach, or end the command. The data stays."
            onClick={() => attempt(post('live/stop', {}))}
          >
            Stop
          </button>
        )}
        {live.received_bytes > 0 && (
          <button class={connected ? '' : 'primary'} onClick={() => (dialog.value = 'save')}>
            Save
          </button>
        )}
      </div>
    </section>
  );
}
