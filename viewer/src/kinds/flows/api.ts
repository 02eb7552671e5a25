import type { Id, Ns, Wide } from '../../api/common';

/**
 * One leg of a flow, listed under the track that it leaves; also if only its middle is in range. Of
 * the legs that leave a track within one `resolution`, the first is enough.
 */
export type FlowItem = [begin: Ns, end: Ns, to_track: Id, flow: Wide];

declare module '../../api/trace' {
  interface Contents {
    flow_events?: number;
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** Ids are tracks. */
    'timeline/flows': TileRoute<FlowItem>;
  }
}
