import type { Id, Ns } from '../../api/common';

/** Empty if there is no such zone, as for one that began before a cut. */
export interface Submission {
  submitted_ns?: Ns;
  delay_ns?: Ns;
  /** How far the zone's start may be off. */
  error_ns?: Ns;
}

declare module '../../api/routes' {
  interface GetRoutes {
    'zone/gpu': Route<{ track: Id; site: Id; begin: Ns; end: Ns }, Submission>;
  }
}
