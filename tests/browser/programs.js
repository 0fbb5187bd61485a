// Starts Chromium and the binaries, for the browser tests and the viewer's benchmark.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

/**
 * The browser that `CHROMIUM` names, or else `chromium` on the path.
 * @param {string[]} flags
 */
export function launchChromium(flags = []) {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('chromium is missing; see .ci/peers/viewer.sh');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', ...flags] });
}

/** The binaries in `DSH_GRAPHS_BINARIES`, or else the release build, with a scratch home. */
export class Binaries {
  /** @param {string} home */
  constructor(home) {
    this.folder = process.env.DSH_GRAPHS_BINARIES ?? join(import.meta.dirname, '../../target/release');
    this.options = {
      cwd: home,
      env: { PATH: process.env.PATH, HOME: home, NEBULA_PASSWORD: process.env.NEBULA_PASSWORD },
    };
  }

  /**
   * The output of a command that must succeed.
   * @param {string} name
   * @param {...string} args
   */
  run(name, ...args) {
    return execFileSync(join(this.folder, name), args, { ...this.options, encoding: 'utf8', stdio: 'pipe', maxBuffer: 64 << 20 });
  }

  /**
   * Starts a server and waits for its URL. `stop` resolves to its exit code.
   * @param {string} name
   * @param {...string} args
   */
  async serve(name, ...args) {
    const child = spawn(join(this.folder, name), args, this.options),
      closed = once(child, 'close');
    let log = '';
    child.stderr.on('data', (text) => (log += text));
    for await (const url of createInterface(child.stdout)) {
      return { url, stop: async () => (child.kill(), (await closed)[0]) };
    }
    await closed;
    throw new Error(`${name} did not start: ${log}`);
  }
}
