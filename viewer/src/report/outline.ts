/** What the open report is about. */
import type { ReportOutline } from '../api/report';
import { formatTime } from '../base/format';
import type { Range } from '../base/time-window';
import { keptReply } from '../net/kept';

export const outline = () => keptReply('report/outline') as unknown as ReportOutline;

export const rangeInWords = ({ begin, end }: Range): string =>
  `${formatTime(begin, 6)} to ${formatTime(end, 6)}`;

export function isAllScanned(): boolean {
  const { range, scanned } = outline();
  return scanned.begin === range.begin && scanned.end === range.end;
}
