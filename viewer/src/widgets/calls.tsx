/** A function and its place, as stacks and lists of samples show them. */
import type { Call } from '../api/sampling';
import { Location, ZoneName } from './cells';

/** In the colour that it has in the flame graph. */
export function CallName({ call, plain }: { call: Call; plain?: boolean }) {
  return (
    <span class="call-name">
      <ZoneName name={call.name} color={0} />
      {call.inlined && !plain && <span class="tag">inlined</span>}
    </span>
  );
}

export function CallLocation({ call }: { call: Call }) {
  return <Location of={call.file ? call : { file: call.module, line: 0 }} />;
}
