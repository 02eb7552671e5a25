import { describe } from 'vitest';
import { testMainFlows } from './flows';
import { testReport } from './reports';
import { launchFirefox } from './support/firefox';
import { useSession } from './support/session';

const session = useSession(launchFirefox);

// Only Firefox's newest window takes keys, so each group opens its own when its turn comes.
describe('the viewer', () => testMainFlows(session, [[640, 720]]));
describe('a report', () => testReport(session));
