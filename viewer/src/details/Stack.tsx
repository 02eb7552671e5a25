/** A call stack, with the source of the call that is chosen. */
import { useState } from 'preact/hooks';
import type { StackId } from '../api/stacks';
import { type ShownStack, shownStack } from '../state/selection';
import { Answer } from '../widgets/Answer';
import { CallLocation, CallName } from '../widgets/cells';
import { Link } from '../widgets/controls';
import { Facts } from '../widgets/Facts';
import { useQuery } from '../widgets/queries';
import { ListItem, Section, SelectionHeader } from './parts';
import { CallSource } from './Source';

const FIRST_CALLS = 16;

/** Give it the stack as its key. With `opened`, the first call that has a line shows its source. */
export function Stack({ id, opened }: { id: StackId; opened?: boolean }) {
  const [clicked, setClicked] = useState<number>();
  const [all, setAll] = useState(false);
  return (
    <Section title="Call stack">
      <Answer of={useQuery('stack', { id })}>
        {({ calls }) => {
          const chosen = clicked ?? (opened ? calls.findIndex(({ line }) => line > 0) : -1);
          const shown = all ? calls : calls.slice(0, FIRST_CALLS);
          return (
            <>
              {shown.map((call, index) => (
                <>
                  <ListItem
                    values={[<CallLocation call={call} />]}
                    onOpen={() => setClicked(index === chosen ? -1 : index)}
                  >
                    <CallName call={call} />
                  </ListItem>
                  {index === chosen && <CallSource at={call} scope={{}} />}
                </>
              ))}
              {shown.length < calls.length && (
                <Link onClick={() => setAll(true)}>Show {calls.length - shown.length} more</Link>
              )}
            </>
          );
        }}
      </Answer>
    </Section>
  );
}

export function StackView({ title, facts, stack }: ShownStack) {
  return (
    <>
      <SelectionHeader title={title} onDeselect={() => (shownStack.value = null)} />
      <Facts of={facts} />
      {stack ? (
        <Stack key={stack} id={stack} opened />
      ) : (
        <p class="dim">No stack was recorded for it.</p>
      )}
    </>
  );
}
