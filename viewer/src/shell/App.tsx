/**
 * The page. A live trace's summary changes many times a second, so only the bars at the top read it,
 * and the rest goes by values computed from it.
 */
import { computed } from '@preact/signals';
import { Details } from '../details/Details';
import { Dock } from '../panels/Dock';
import { Slot } from '../plugin/kind';
import { dialog, notice } from '../state/overlays';
import {
  contents,
  firstListing,
  generation,
  liveState,
  serverFailure,
  summary,
} from '../state/trace';
import { Timeline } from '../timeline/Timeline';
import { Empty, Progress } from '../widgets/Answer';
import { Banners } from './Banners';
import { Header } from './Header';
import { LiveBar } from './LiveBar';

const stage = computed(() => {
  if (!summary.value) return 'opening';
  return liveState.value === 'waiting' && contents.value.processes.length === 0
    ? 'waiting'
    : 'open';
});

function Opening() {
  const [failure, listing] = [serverFailure.value, firstListing.value];
  if (listing?.job === null)
    return (
      <Empty title="Opening was cancelled">
        <button onClick={listing.resume}>Go on</button>
      </Empty>
    );
  if (!failure)
    return (
      <>
        <Empty title="Opening the trace…" />
        {listing && <Progress job={listing.job} cancel={listing.cancel} />}
      </>
    );
  const refused = failure.status === 401 || failure.status === 403;
  return (
    <Empty title={refused ? 'This address lacks the right token' : failure.text}>
      {refused
        ? 'Open the whole address that lapse view printed. It is new at each run.'
        : 'Start it again, and open the address that it prints.'}
    </Empty>
  );
}

function Waiting() {
  return (
    <Empty title={`Waiting for ${summary.value?.live?.target ?? ''}`}>
      Its timeline appears as soon as it records. It must be built with <code>LAPSE_ENABLE</code>;
      to be attached to, it must listen, as with <code>LAPSE_LISTEN=PORT</code>.
    </Empty>
  );
}

function Bars() {
  const trace = summary.value;
  return (
    trace && (
      <>
        <Header trace={trace} />
        {trace.live && <LiveBar live={trace.live} />}
        <Banners trace={trace} />
      </>
    )
  );
}

function Workspace() {
  return (
    <div class="workspace">
      <main>
        <Slot of="aboveTimeline" />
        <Timeline />
        <Dock />
      </main>
      <Details />
    </div>
  );
}

/** A popover lies above dialogs too. */
function Notice() {
  return (
    notice.value && (
      <div
        ref={(element) => void element?.togglePopover(true)}
        popover="manual"
        class={notice.value.failed ? 'notice failed' : 'notice'}
        role={notice.value.failed ? 'alert' : 'status'}
      >
        {notice.value.text}
      </div>
    )
  );
}

const OpenDialog = () => dialog.value;

export function App() {
  return (
    <>
      <Bars />
      {stage.value === 'opening' && <Opening />}
      {stage.value === 'waiting' && <Waiting />}
      {stage.value === 'open' && <Slot of="aboveWorkspace" />}
      {stage.value === 'open' && <Workspace key={generation.value} />}
      <OpenDialog />
      <Notice />
    </>
  );
}
