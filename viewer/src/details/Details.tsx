/** The pane beside the timeline, about whatever is selected. */
import { shownStack } from '../state/sampling';
import { frame, frameSetId, range, zone } from '../state/selection';
import { changeSettings, settings } from '../state/settings';
import { Splitter } from '../widgets/Splitter';
import { FrameView } from './FrameView';
import { Overview } from './Overview';
import { StackView } from './StackView';
import { ZoneView } from './ZoneView';

function Selected() {
  if (shownStack.value) return <StackView {...shownStack.value} />;
  if (zone.value) return <ZoneView place={zone.value} />;
  if (frame.value !== null && frameSetId.value) return <FrameView number={frame.value} />;
  return <Overview range={range.value} />;
}

export function Details() {
  const { showDetails, detailsWidth } = settings.value;
  return (
    showDetails && (
      <aside
        class="details"
        aria-label="Details"
        style={{ width: detailsWidth ? `${detailsWidth}px` : '' }}
      >
        <Splitter
          label="Width of the details"
          orientation="vertical"
          onResize={(width) => changeSettings({ detailsWidth: width })}
        />
        <div class="details-body">
          <Selected />
        </div>
      </aside>
    )
  );
}
