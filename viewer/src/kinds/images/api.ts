import type { Id, Ns } from '../../api/common';

/** That of the frame, or else the first after it. Empty if there is neither. */
export interface ImageReply {
  frame?: number;
  width?: number;
  height?: number;
  /** The file, in hexadecimal. */
  jpeg?: string;
}

declare module '../../api/trace' {
  interface Contents {
    sets_with_images?: { id: Id; name: string }[];
  }
}

declare module '../../api/routes' {
  interface GetRoutes {
    /** `begin` is the frame's. */
    'frames/image': Route<{ set: Id; number: number; begin: Ns }, ImageReply>;
  }
}
