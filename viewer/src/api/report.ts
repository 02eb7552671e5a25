/** Reports: one HTML file with this viewer, and the answers that it will ask for. */
import type { Nothing, Ns } from './common';

export interface ReportQuery {
  from?: Ns;
  to?: Ns;
  /** A trace to compare with, as for `compare`. */
  base?: string;
  with_sources?: boolean;
  with_arguments?: boolean;
  with_host?: boolean;
  with_images?: boolean;
}

export interface ReportOutline extends Omit<ReportQuery, 'from' | 'to' | 'base'> {
  /** What its answers are about, if a question names no time of its own. */
  range: { begin: Ns; end: Ns };
  whole: boolean;
  /** The part of that which the call tree of zones and the imbalance are about. */
  scanned: { begin: Ns; end: Ns };
  /** The numbers of the worst frames that the timeline has in full. */
  detailed_frames: number[];
  /** Sentences. */
  left_out: string[];
}

declare module './routes' {
  interface GetRoutes {
    report: Route<ReportQuery, { html: string }>;
    /** Only a report answers this. */
    'report/outline': Route<Nothing, ReportOutline>;
  }
}
