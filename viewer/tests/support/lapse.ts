/** The real programs under test, as child processes. */
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

function required(name: string, meaning: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name} to ${meaning}.`);
  return resolve(value);
}

const lapseProgram = () => required('LAPSE_PROGRAM', 'the path of the lapse program');

export const built = (path: string): string =>
  join(required('LAPSE_BUILD_DIR', "CMake's build folder"), path);

export const makeFolder = (): string => mkdtempSync(join(tmpdir(), 'lapse-viewer-'));

export function runLapse(folder: string, ...words: string[]): string {
  return execFileSync(lapseProgram(), words, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
}

export async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill();
  await once(child, 'exit');
}

/** Starts `lapse view` in a folder, which also takes its settings and bookmarks. */
export async function startServer(folder: string, words: string[]) {
  const child = spawn(lapseProgram(), ['view', '--no-browser', ...words], {
    cwd: folder,
    env: { ...process.env, XDG_STATE_HOME: join(folder, 'state') },
  });
  let complaints = '';
  child.stderr.on('data', (bytes: Buffer) => (complaints += bytes.toString()));
  for await (const line of createInterface(child.stdout))
    if (line.startsWith('http://')) return { url: line, stop: () => stop(child) };
  throw new Error(`lapse view printed no address: ${complaints}`);
}
