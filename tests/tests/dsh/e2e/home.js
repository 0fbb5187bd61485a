// A scratch home with our binaries and the real DSH.

import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { zstdDecompressSync } from 'node:zlib';

const { DSH_GRAPHS_PEERS: PEERS, DSH_GRAPHS_BINARIES, NEBULA_PORT } = process.env;
export const PASSWORD = process.env.NEBULA_PASSWORD;
export const PRODUCTS = ['graphify', 'knowledge', 'cbm', 'nebula'];
export const EVERYTHING = join(PEERS, 'server-everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js');

/** Settings that point each product at something that works. */
export const CONFIGS = {
  graphify: {},
  knowledge: {},
  cbm: { exePath: process.execPath, extraArgs: [EVERYTHING, 'stdio'] },
  nebula: { port: Number(NEBULA_PORT) },
};

const SCRATCH = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'dsh-e2e-')));
const running = new Set();
after(async () => {
  await Promise.all([...running].map((stop) => stop()));
  fs.rmSync(SCRATCH, { recursive: true, force: true });
});

export class Home {
  root = fs.mkdtempSync(join(SCRATCH, 'home-'));

  constructor(model) {
    const url = model?.url ?? '';
    this.env = {
      PATH: [join(PEERS, 'dsh/node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: this.root,
      // Not the default, so that a binary that is not told of it fails.
      DSH_HOME: this.path('dsh home'),
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'dummy',
      DEEPSEEK_BASE_URL: url,
      DEEPSEEK_SEARCH_BASE_URL: url,
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
    };
  }

  path(name) {
    return join(this.root, name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  write(name, text) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text, { mode: 0o600 });
    return this.path(name);
  }

  run(product, ...args) {
    return execFileSync(join(DSH_GRAPHS_BINARIES, `dsh-${product}`), args, { env: this.env, cwd: this.root, encoding: 'utf8' });
  }

  /** Runs `install`, and then types settings into the new row as a user would. */
  install(product, config = CONFIGS[product]) {
    this.run(product, 'install');
    const lines = Object.entries(config).map(([key, value]) => `        ${key}: ${JSON.stringify(value)}\n`);
    fs.appendFileSync(this.path('dsh home/cordis.patch.yml'), lines.join(''));
  }

  /** A git repository in which `caller` calls `settle`. */
  repository(name, caller) {
    this.write(`${name}/ledger.py`, `def settle():\n    pass\n\n\ndef ${caller}():\n    settle()\n`);
    execFileSync('git', ['init', '--quiet'], { cwd: this.path(name), env: this.env });
    return this.path(name);
  }

  dsh(args, cwd = this.root) {
    return promisify(execFile)('dsh', args, { env: this.env, cwd, timeout: 150_000 });
  }

  headless({ task }, cwd) {
    return this.dsh(['--profile', 'headless', task], cwd);
  }

  async web() {
    const args = ['web', '--host', '127.0.0.1', '--port', '0', '--no-open'];
    const child = spawn('dsh', args, { env: this.env, cwd: this.root, stdio: ['ignore', 'pipe', 'inherit'] });
    const closed = once(child, 'close');
    const stop = () => {
      child.kill();
      return closed;
    };
    running.add(stop);
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    const url = await until(() => /dsh web: (http:\/\/[\d.:]+)/.exec(output)?.[1]);
    return { url, stop, pid: child.pid };
  }

  /** All that DSH has stored of its sessions. */
  sessionLogs() {
    const entries = fs.readdirSync(this.path('dsh home/sessions'), { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    return files.map((file) => (/\.zstd?$/.test(file) ? unzstd(fs.readFileSync(file)) : fs.readFileSync(file))).join('\n');
  }
}

/** Node stops after one frame, and DSH appends many. */
function unzstd(bytes) {
  let text = '';
  for (let rest = bytes; rest.length; ) {
    const { buffer, engine } = zstdDecompressSync(rest, { info: true });
    text += buffer;
    rest = rest.subarray(engine.bytesWritten);
  }
  return text;
}

export async function until(probe) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`it never happened: ${probe}`);
}

export const connectionId = (results) => /connectionId: (\S+)/.exec(results.join('\n'))?.[1];
