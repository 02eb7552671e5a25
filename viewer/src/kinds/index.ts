import { counters } from './counters';
import { flows } from './flows';
import { frames } from './frames';
import { gpu } from './gpu';
import { images } from './images';
import { locks } from './locks';
import { memory } from './memory';
import { messages } from './messages';
import { path } from './path';
import { plots } from './plots';
import { ranks } from './ranks';
import { samples } from './samples';
import { states } from './states';
import { switches } from './switches';
import { waits } from './waits';
import { zones } from './zones';

/** Every kind of event. Where they share a place on the page, they come in this order. */
export const KINDS = [
  frames,
  images,
  zones,
  gpu,
  samples,
  counters,
  switches,
  waits,
  messages,
  locks,
  plots,
  memory,
  flows,
  path,
  ranks,
  states,
];
