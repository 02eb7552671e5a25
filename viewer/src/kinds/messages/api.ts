import type { Color, Id, Ns, Page, Paging, Scope } from '../../api/common';
import type { StackId } from '../../api/stacks';

/** lapse_severity: 0 trace, 1 debug, 2 info, 3 warning, 4 error, 5 fatal. */
type Severity = number;

const SEVERITIES = ['trace', 'debug', 'info', 'warning', 'error', 'fatal'];

export const severityName = (severity: number): string => SEVERITIES[severity] ?? 'instant';

/** In order of time. */
interface MessagesQuery extends Scope, Paging {
  /** Part of the text, in any case. */
  search?: string;
  min_severity?: Severity;
}

export interface Message {
  time: Ns;
  track: Id;
  severity: Severity;
  color: Color;
  stack: StackId;
  /** Cut to 4,096 bytes. */
  text: string;
}

/**
 * A track's messages and instants, in order of time. Merged ones show the most severe. An instant has
 * severity -1, and its name as text. The text is cut to 200 bytes.
 */
export type MarkItem = [
  time: Ns,
  count: number,
  severity: Severity,
  color: Color,
  text: string,
  stack?: StackId,
];

declare module '../../api/trace' {
  interface Counts {
    messages: number;
  }
  interface Track {
    /** Messages and instants. */
    marks: number;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are tracks. */
    'timeline/marks': TileRoute<MarkItem>;
    messages: Route<MessagesQuery, Page<Message>>;
  }
}
