/** Context switches: when each thread ran, and on which core. */
import { effect, signal } from '@preact/signals';
import { Job, post } from '../../net/client';
import type { Kind, RowSource, Strip } from '../../plugin/kind';
import { attempt, notify } from '../../state/overlays';
import { generation, revision } from '../../state/trace';
import { Check } from '../../widgets/controls';
import type { Core } from './api';
import { CoreCard, hasSwitches, IntervalCard, useScheduleFacts } from './cards';
import { coreTiles, paintCore, paintRunning, RUNNING_HEIGHT, runningTiles } from './paint';
import './style.css';
import { ThreadStates } from './threads';

const CORES_REFRESH_MS = 1000;
/** The row that heads the cores. No definition or core has this id. */
const CORES_ID = 2 ** 31 - 1;

/** Finding them takes a pass over the switches, so they do not come with the contents. */
const cores = signal<Core[]>([]);

effect(() => {
  if (generation.value >= 0) cores.value = [];
  if (!hasSwitches.value) return;
  let [job, timer, asked]: [Job | null, number, number] = [null, 0, -1];
  const ask = () => {
    const again = () => (timer = window.setTimeout(ask, CORES_REFRESH_MS));
    if (asked === revision.peek()) return void again();
    asked = revision.peek();
    job = new Job();
    job.watch(
      job.get('cores', {}),
      (reply) => {
        if (reply.cores.length !== cores.peek().length) cores.value = reply.cores;
        again();
      },
      (why) => notify(`The cores could not be listed. ${why}`, true),
    );
  };
  ask();
  return () => {
    job?.cancel();
    clearTimeout(timer);
  };
});

const coreLabel = ({ number, host }: Core): string =>
  host === cores.value[0]?.host && host === cores.value.at(-1)?.host
    ? `Core ${number}`
    : `${host} core ${number}`;

const strip: Strip = {
  place: 'above',
  has: (track) => track.switches > 0,
  height: () => RUNNING_HEIGHT,
  paint: paintRunning,
  hit(scene, row, { x }) {
    const item = scene.spanAt(runningTiles, row.id, x);
    return item && { begin: item[0], end: item[1], card: <IntervalCard item={item} /> };
  },
};

const coreRow = (core: Core): RowSource => ({
  id: core.id,
  label: coreLabel(core),
  process: 0,
  paint: paintCore,
  hit(scene, { id, label }, x) {
    const item = scene.spanAt(coreTiles, id, x);
    return item && { begin: item[0], end: item[1], card: <CoreCard label={label} item={item} /> };
  },
});

export const switches: Kind = {
  slots: {
    overview: ThreadStates,
    liveControls: ({ live }) => (
      <Check
        label="Context switches"
        value={live.switches}
        onChange={(on) => attempt(post('live/switches', { on }))}
      />
    ),
  },
  strips: [strip],
  group: () => ({ id: CORES_ID, label: 'Cores', rows: cores.value.map(coreRow) }),
  useZoneFacts: useScheduleFacts,
};
