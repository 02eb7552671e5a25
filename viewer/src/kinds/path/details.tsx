/** The cause of what is selected in one sentence, and the longest steps of its critical path. */
import { useEffect } from 'preact/hooks';
import { formatCount, formatDuration } from '../../base/format';
import { ListItem, Section } from '../../details/parts';
import { trackName } from '../../state/trace';
import { Facts } from '../../widgets/Facts';
import { useQuery } from '../../widgets/queries';
import { STATE_NAMES, stateFacts, STATES, totalOf } from '../../widgets/states';
import type { ZoneDetails } from '../zones/api';
import type { Explanation, PathStep } from './api';
import { crossesThreads, currentStep, goToStep, lengthOf, pointedStep, shownPath } from './state';

const LONGEST_STEPS = 4;
/** A shorter part of the path is reached only by key. */
const LEAST_SHARE = 0.02;

function StepItem({ step, index, whole }: { step: PathStep; index: number; whole: number }) {
  const remarks = STATES.filter(
    (state) =>
      state !== 'running' && state !== 'unknown' && step.states[state] > lengthOf(step) / 10,
  ).map((state) => `${STATE_NAMES[state].toLowerCase()} ${formatDuration(step.states[state])}`);
  return (
    <div aria-current={index === currentStep.value ? 'step' : undefined}>
      <ListItem
        share={lengthOf(step) / whole}
        values={[formatDuration(lengthOf(step))]}
        onPoint={(here) => (pointedStep.value = here ? index : null)}
        onOpen={() => goToStep(index)}
      >
        <bdi>{step.name || '(no zone)'}</bdi>
      </ListItem>
      <p class="dim path-place">
        <bdi>{trackName(step.track)}</bdi>
        {remarks.map((remark) => `, ${remark}`)}
      </p>
    </div>
  );
}

function Steps({ steps }: Explanation) {
  const [at, whole] = [currentStep.value, steps.reduce((sum, step) => sum + lengthOf(step), 0)];
  const longest = steps
    .filter((step) => lengthOf(step) >= LEAST_SHARE * whole)
    .sort((a, b) => lengthOf(b) - lengthOf(a))
    .slice(0, LONGEST_STEPS);
  return (
    <Section title="Critical path">
      {steps.map(
        (step, index) =>
          (index === at || longest.includes(step)) && (
            <StepItem key={index} step={step} index={index} whole={whole} />
          ),
      )}
      <p class="dim path-hint">
        {at === null
          ? `The longest of ${formatCount(steps.length)} steps.`
          : `Step ${formatCount(at + 1)} of ${formatCount(steps.length)}.`}{' '}
        <kbd>,</kbd> and <kbd>.</kbd> go back and on.
      </p>
    </Section>
  );
}

/** While it is there, the timeline draws the path. */
export function Cause({ of, told = true }: { of: Explanation; told?: boolean }) {
  const span = [of.steps[0]?.begin, of.steps.at(-1)?.end, of.steps.at(-1)?.track].join();
  useEffect(() => {
    shownPath.value = of;
    return () => void (shownPath.value === of && (shownPath.value = null));
  }, [of]);
  useEffect(() => void (currentStep.value = null), [span]);
  return (
    <>
      {told && of.sentence && <p class={`cause ${of.cause}`}>{of.sentence}</p>}
      {(crossesThreads(of) || currentStep.value !== null) && <Steps {...of} />}
    </>
  );
}

export function States({ states }: Explanation) {
  if (states.unknown === totalOf(states)) return null;
  return (
    <Section title="States of its thread">
      <Facts of={stateFacts(states)} />
    </Section>
  );
}

/** That a zone simply ran is no news beside its times. */
export function ZoneCause({ zone }: { zone: ZoneDetails }) {
  const asked = useQuery('path', { track: zone.track, from: zone.begin, to: zone.end });
  const explanation = asked.current ? asked.data?.explanation : undefined;
  if (!explanation) return null;
  const isNews = explanation.cause !== 'code' && explanation.cause !== 'unknown';
  return <Cause of={explanation} told={isNews || crossesThreads(explanation)} />;
}
