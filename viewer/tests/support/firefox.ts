import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import playwright, { type Browser, type BrowserType } from 'playwright-core';
import { findProgram } from './chromium';

/** Playwright's usual driver needs a patched Firefox. This one speaks WebDriver BiDi to any. */
const { _bidiFirefox: firefox } = playwright as unknown as { _bidiFirefox: BrowserType };

/**
 * The system's Firefox, kept off the network: it looks up no names, and all that is not for the
 * loopback goes to a proxy of ours that hangs up.
 */
export async function launchFirefox(): Promise<Browser> {
  const proxy = createServer((socket) => socket.destroy())
    .listen(0, '127.0.0.1')
    .unref();
  await once(proxy, 'listening');
  const { port } = proxy.address() as AddressInfo;
  return firefox.launch({
    executablePath: findProgram('firefox-esr', 'firefox'),
    firefoxUserPrefs: {
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.proxy.type': 1,
      'network.proxy.http': '127.0.0.1',
      'network.proxy.http_port': port,
      'network.proxy.ssl': '127.0.0.1',
      'network.proxy.ssl_port': port,
      'network.proxy.failover_direct': false,
      'network.proxy.allow_bypass': false,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'ui.prefersReducedMotion': 1,
    },
  });
}
