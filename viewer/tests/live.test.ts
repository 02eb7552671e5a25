/** A running program, tests/viewer/watched_program.c, watched and steered through the viewer. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { built, runLapse, stop } from './support/lapse';
import { useSession } from './support/session';
import { boxOf, factsOf, HOSTILE, matching, Viewer } from './support/viewer';

const session = useSession();
const program = () => built('tests/viewer/watched_program');

const liveBar = (viewer: Viewer) => viewer.page.getByRole('region', { name: 'Live' });

function expectState(viewer: Viewer, state: string) {
  return expect.poll(() => liveBar(viewer).getByRole('status').textContent()).toBe(state);
}

async function press(viewer: Viewer, trigger: string): Promise<void> {
  await viewer.button('Parameters').click();
  await viewer.button(trigger).click();
  await viewer.page.keyboard.press('Escape');
}

async function saveAs(viewer: Viewer, button: string, name: string): Promise<void> {
  await viewer.button(button).click();
  await viewer.page.getByRole('dialog').getByRole('textbox').fill(name);
  await viewer.page.keyboard.press('Enter');
}

function zonesIn(name: string): number {
  return (
    JSON.parse(runLapse(session.folder, 'info', name, '--format', 'json')) as { zones: number }
  ).zones;
}

async function toggle(viewer: Viewer, parameter: string): Promise<void> {
  await viewer.button('Parameters').click();
  await viewer.page.getByRole('checkbox', { name: parameter }).click();
  await viewer.page.keyboard.press('Escape');
}

/** NaN while it is shown in another unit. */
const seconds = (text = '') => Number(/^([\d.]+) s/.exec(text)?.[1]);

const openZones = (viewer: Viewer) => viewer.page.getByRole('region', { name: 'Open zones' });

async function whileStopped(pid: number, look: () => Promise<void>): Promise<void> {
  process.kill(pid, 'SIGSTOP');
  try {
    await look();
  } finally {
    process.kill(pid, 'SIGCONT');
  }
}

describe('lapse view -- CMD', () => {
  let viewer: Viewer;

  beforeAll(async () => {
    // Without their strip, the zones lie in the same place on every system.
    viewer = await session.view(['--no-context-switches', '--', program()], {
      viewport: { width: 1500, height: 800 },
    });
    await viewer.page.goto(viewer.url);
  });

  test('shows the connection and the frame rate', async () => {
    await expectState(viewer, 'Connected');
    await expect
      .poll(() => factsOf(liveBar(viewer)))
      .toMatchObject({
        Bandwidth: matching(/^[1-9].*B\/s$/),
        Memory: matching(/^[1-9].*B$/),
        Backlog: matching(/B$/),
        'Frame rate': matching(/^[1-9]\d* fps/),
      });
    await expect
      .poll(() => viewer.rowsOf('Statistics'))
      .toContainEqual(expect.objectContaining({ Zone: HOSTILE }));
  });

  test('panning stops following but not recording, and Follow catches up', async () => {
    await expect.poll(() => viewer.headerCount('Frames')).toBeGreaterThan(150);
    const y = await viewer.zoneY('main', 0);
    await viewer.drag([500, y], [600, y]);
    await viewer.button('Follow').waitFor();
    await viewer.expectMoreFrames(60); // until then the URL may show the middle of the drag
    await expect.poll(async () => (await viewer.viewInUrl()).span).toBe(1e9);
    const paused = await viewer.viewInUrl();
    await viewer.expectMoreFrames(40);
    expect(await viewer.viewInUrl()).toEqual(paused);

    await viewer.button('Follow').click();
    await viewer.button('Pause view').click();
    await expect
      .poll(async () => (await viewer.viewInUrl()).begin)
      .toBeGreaterThan(paused.begin + 4e8);
    await viewer.button('Follow').click();
  });

  test('zoomed in, a following view still has something to show', async () => {
    await viewer.page.mouse.move(500, await viewer.zoneY('main', 0));
    await viewer.page.mouse.wheel(0, -400 * Math.log(25));
    await viewer.expectHeader({ View: '40.0 ms' });
    await viewer.button('Pause view').waitFor();
    await expect
      .poll(() => viewer.tooltip.getByRole('heading').allTextContents())
      .toEqual(['update']);
    await viewer.page.mouse.wheel(0, 400 * Math.log(25));
  });

  test('parameters reach the program', async () => {
    await viewer.openPanel('Messages');
    await viewer.button('Parameters').click();
    const enemies = viewer.page.getByRole('textbox', { name: 'enemies' });
    await expect.poll(() => enemies.inputValue()).toBe('5');
    await enemies.fill('many');
    await enemies.press('Enter');
    await viewer.page.getByRole('alert').waitFor();
    await enemies.fill('12');
    await enemies.press('Enter');
    await viewer.page.getByRole('checkbox', { name: 'rain' }).click();
    await viewer.page.keyboard.press('Escape');
    await expect
      .poll(async () => (await viewer.rowsOf('Messages')).at(-1)?.Message)
      .toBe('12 enemies, rain');
  });

  test('one zone of a thread that then goes idle comes on screen', async () => {
    await press(viewer, 'ping');
    await viewer.row('idler').waitFor();
  });

  test('a slow frame that went by is found and explained', async () => {
    await press(viewer, 'hitch');
    await expect
      .poll(async () => (await viewer.linesOf('Slowest frames'))[0])
      .toMatch(/\| (9\d\d ms|[\d.]+ s)$/);
    await viewer.button('Worst frame').click();
    await expect
      .poll(async () => (await viewer.linesOf('Why it took longer'))[0])
      .toMatch(/^load level/);
    await viewer.button('Follow').click();
    await viewer.page.keyboard.press('Escape');
  });

  test('a zone in which the thread hangs grows on screen', async () => {
    await toggle(viewer, 'hang');
    const { x, width } = await boxOf(viewer.timeline);
    const y = await viewer.zoneY('main', 1);
    const length = async () => {
      await viewer.page.mouse.move(x + width * 0.8, y, { steps: 2 });
      const [title] = await viewer.tooltip.getByRole('heading').allTextContents();
      return title === 'stuck' ? seconds((await factsOf(viewer.tooltip)).Time) : 0;
    };
    await expect.poll(length).toBeGreaterThan(1);
    await expect.poll(length).toBeGreaterThan(2);
  });

  test('a stopped program or server is said to be so, with the open zones', async () => {
    await viewer.openPanel('Info');
    const pid = Number((await factsOf(viewer.panel))['Process id']);
    const server = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
    for (const [stopped, state] of [
      [pid, 'Program stopped'],
      [server, 'No answer'],
    ] as const) {
      await whileStopped(stopped, async () => {
        await expectState(viewer, state);
        expect(await factsOf(liveBar(viewer))).not.toHaveProperty('Frame rate');
        await expect.poll(() => openZones(viewer).textContent()).toContain('main › update › stuck');
      });
      await expectState(viewer, 'Connected');
      expect(await openZones(viewer).count()).toBe(0);
    }
    await toggle(viewer, 'hang');
    await viewer.expectMoreFrames();
  });

  test('Info tells how much is saved', async () => {
    const saved = async () => (await factsOf(viewer.panel)).Saved;
    await expect.poll(saved).toBe('Nothing');
    await saveAs(viewer, 'Save', 'part.lapse');
    await viewer.page.getByText(/^Saved .* to \/.*part\.lapse$/).waitFor();
    const zones = zonesIn('part.lapse').toLocaleString('en-US');
    await expect.poll(saved).toMatch(new RegExp(`^Only the first .* ${zones} zones, in .*part`));
    expect((await factsOf(viewer.panel)).File).toContain('/lapse/unsaved/');
    await liveBar(viewer).getByText('Saved up to').waitFor();
  });

  test('suspending stops the zones but not the frame rate', async () => {
    await viewer.button('Suspend recording').click();
    await expectState(viewer, 'Connected, suspended');
    const isStill = async () => {
      const zones = await viewer.headerCount('Zones');
      await viewer.page.waitForTimeout(300);
      return zones === (await viewer.headerCount('Zones'));
    };
    await expect.poll(isStill).toBe(true);
    const length = async () => seconds((await factsOf(viewer.header)).Trace);
    const before = await length();
    await expect.poll(length).toBeGreaterThan(before + 0.5);
    await expect
      .poll(async () => (await factsOf(liveBar(viewer)))['Frame rate'])
      .toMatch(/^[1-9]\d* fps/);
    await viewer.button('Resume recording').click();
    await expectState(viewer, 'Connected');
    await viewer.expectMoreFrames();
  });

  test('a site can be switched off, and given a threshold', async () => {
    await viewer.openPanel('Sites');
    const threshold = viewer.page.getByRole('textbox', { name: 'Threshold of quick' });
    const given = viewer.page.getByRole('textbox', { name: 'Threshold of rare' });
    await expect.poll(() => given.getAttribute('placeholder')).toBe('7.00 s, in the source');
    await viewer.page.getByRole('combobox', { name: 'Thread' }).selectOption('idler');
    await viewer.expectRows('Sites', [{ Zone: 'pong' }]);
    await viewer.expectRowCount('Sites', 1);
    await viewer.page.getByRole('combobox', { name: 'Thread' }).selectOption('All threads');
    await threshold.fill('soon');
    await threshold.press('Enter');
    await viewer.page.getByText('“soon” is not a duration').waitFor();
    await threshold.fill('2s');
    await threshold.press('Enter');
    await expect.poll(() => threshold.inputValue()).toBe('2.00 s');
    await viewer.page.getByRole('combobox', { name: `Status of ${HOSTILE}` }).selectOption('Off');

    await viewer.openPanel('Statistics');
    const figure = async (zone: string, column: string) =>
      parseInt(
        (await viewer.rowsOf('Statistics'))
          .find((row) => row.Zone === zone)
          ?.[column]?.replace(',', '') ?? '0',
      );
    await expect.poll(() => figure('quick', 'Discarded')).toBeGreaterThan(10);
    await expect
      .poll(async () => (await figure('update', 'Count')) - (await figure(HOSTILE, 'Count')))
      .toBeGreaterThan(10);
  });

  test('a flight snapshot is written', async () => {
    await saveAs(viewer, 'Flight snapshot', 'flight.lapse');
    await viewer.page.getByText(/^Saved .* to \/.*flight\.lapse$/).waitFor();
    expect(zonesIn('flight.lapse')).toBeGreaterThan(300);
  });

  test('after the program exits the data stays, and Save asks before replacing a file', async () => {
    await press(viewer, 'quit');
    await expectState(viewer, 'Disconnected');
    await expect.poll(() => liveBar(viewer).textContent()).toContain('status 3');
    await viewer.settled();
    await viewer.expectRows('Statistics', [{ Zone: 'update' }]);

    writeFileSync(join(session.folder, 'saved.lapse'), 'precious');
    await saveAs(viewer, 'Save', 'saved.lapse');
    await viewer.button('Replace it').click();
    await viewer.page.getByText(/^Saved .* to \/.*saved\.lapse$/).waitFor();
    await viewer.expectHeader({ Zones: zonesIn('saved.lapse').toLocaleString('en-US') });
    await liveBar(viewer).getByText('Saved in saved.lapse').waitFor();
  });

  test('a Save dialog keeps to its run when another tab starts again', async () => {
    await viewer.button('Save').click();
    const page = await viewer.page.context().browser()?.newPage();
    if (!page) throw new Error('There is no second tab.');
    const other = new Viewer(page, viewer.url, viewer.stopServer);
    await other.go();
    await other.button('Start again').dblclick({ delay: 200 });
    await other.expectMoreFrames();
    await page.close();

    await viewer.page.getByText('This saves run 1').waitFor();
    await viewer.page.getByRole('dialog').getByRole('textbox').fill('first.lapse');
    await viewer.page.keyboard.press('Enter');
    await viewer.page.getByText(/^Saved .* to \/.*first\.lapse$/).waitFor();
    expect(zonesIn('first.lapse')).toBe(zonesIn('saved.lapse'));
    await expectState(viewer, 'Connected');
    await liveBar(viewer).getByText('Not saved').waitFor();
    await viewer.close();
  });
});

test('a program that is not instrumented gets advice', async () => {
  const viewer = await session.view(['--', 'true']);
  await viewer.go();
  await expectState(viewer, 'Disconnected');
  await expect.poll(() => liveBar(viewer).textContent()).toContain('not instrumented');
  await viewer.page.getByText('Nothing has been recorded').waitFor();
  await viewer.close();
});

/** A connection to it outlasts the listener, so the system gives the port to nobody else. */
async function reservePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const holder = connect(port, '127.0.0.1');
  onTestFinished(() => void holder.destroy());
  await once(server, 'connection');
  server.close();
  return port;
}

test('lapse view --connect waits for the program, attaches again, and follows a restart', async () => {
  const address = `127.0.0.1:${await reservePort()}`;
  const viewer = await session.view([
    '--connect',
    address,
    '--status',
    'quick=off',
    '--min-duration',
    'upd*=2us',
  ]);
  await viewer.page.goto(viewer.url);
  await expectState(viewer, 'Waiting');
  await viewer.page.getByText(`Waiting for ${address}`).waitFor();

  const start = () => {
    const env = { ...process.env, LAPSE_LISTEN: address };
    const started = spawn(program(), { env, stdio: 'ignore' });
    onTestFinished(() => stop(started));
    return started;
  };
  const child = start();
  await expectState(viewer, 'Connected');
  await viewer.expectMoreFrames();
  const listed = () =>
    runLapse(session.folder, 'control', '--connect', address, 'sites', '--format', 'csv');
  await expect
    .poll(listed)
    .toMatch(/^quick,off,.*^rare,on,7000000000,7000000000,.*^update,on,2000,,/ms);
  await viewer.button('Stop').click();
  await expectState(viewer, 'Disconnected');
  await viewer.button('Start again').click();
  await expectState(viewer, 'Connected');
  await viewer.expectMoreFrames();

  await stop(child);
  await expectState(viewer, 'Disconnected');
  await viewer.button('Worst frame').click();
  await viewer.details.getByRole('heading', { name: /^Frame \d+$/ }).waitFor();
  await viewer.button('Save').waitFor();

  start();
  await expectState(viewer, 'Connected');
  await viewer.button('Compare with it').click();
  await expect
    .poll(() => viewer.rowsOf('Comparison'))
    .toContainEqual(
      expect.objectContaining({ Zone: 'update', 'Count before': matching(/^[1-9]/) }),
    );
});
