/** The critical path: the chain of work, across threads, that decided how long something took. */
import type { Kind } from '../../plugin/kind';
import { afterSteps } from '../../state/actions';
import { Cause, States, ZoneCause } from './details';
import { paintPath } from './paint';
import { moveAlongPath } from './state';
import './style.css';

export const path: Kind = {
  shortcuts: [
    {
      order: 35,
      keys: [',', '.'],
      does: 'Back and on along the critical path',
      run: (which) => afterSteps(() => moveAlongPath(which ? 1 : -1))(),
    },
  ],
  slots: {
    aboveFrameFacts: ({ frame }) => <Cause of={frame.explanation} />,
    belowFrameFacts: ({ frame }) => <States {...frame.explanation} />,
    aboveZoneFacts: ZoneCause,
  },
  paintOver: paintPath,
};
