import { testMainFlows } from './flows';
import { testReport } from './reports';
import { launchFirefox } from './support/firefox';
import { useSession } from './support/session';

const session = useSession(launchFirefox);

testMainFlows(session, [[640, 720]]);
testReport(session);
