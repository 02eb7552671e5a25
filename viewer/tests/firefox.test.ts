import { testMainFlows } from './flows';
import { launchFirefox } from './support/firefox';
import { useSession } from './support/session';

testMainFlows(useSession(launchFirefox), [[640, 720]]);
