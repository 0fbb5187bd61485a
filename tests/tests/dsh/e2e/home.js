// A scratch home with our binaries and the real DSH, in the version that `DSH_VERSION` names.

import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { zstdDecompressSync } from 'node:zlib';

const { DSH_GRAPHS_PEERS: PEERS, DSH_GRAPHS_BINARIES, NEBULA_PORT, DSH_VERSION = '0.1' } = process.env;
/** What sets the two versions of DSH apart, outside the browser. */
const DSH = {
  0.1: { program: 'dsh/node_modules/.bin/dsh', credentials: (refs) => refs },
  0.2: {
    program: 'dsh-0.2/bin/dsh',
    credentials: (refs) => ({ version: 1, refs }),
    webEnv: { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'picker.cjs'))}` },
  },
}[DSH_VERSION];
const PROGRAM = join(PEERS, DSH.program);
export const IS_FIRST_VERSION = DSH_VERSION === '0.1';
/** Only turns a hang into a failure. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 240_000);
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
  #secrets = {};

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
    return execFileSync(join(DSH_GRAPHS_BINARIES, `dsh-${product}`), args, { env: this.env, cwd: this.root, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Runs `install`, and then types settings into the new row as a user would. */
  install(product, config = CONFIGS[product]) {
    this.run(product, 'install');
    const lines = Object.entries(config).map(([key, value]) => `        ${key}: ${JSON.stringify(value)}\n`);
    fs.appendFileSync(this.path('dsh home/cordis.patch.yml'), lines.join(''));
  }

  /** Gives DSH's credentials service a secret, which is in no environment. */
  keepSecret(name, value) {
    this.#secrets[name] = value;
    this.write('dsh home/.credentials.yaml', JSON.stringify(DSH.credentials(this.#secrets)));
  }

  /** A git repository in which `caller` calls `settle`. */
  repository(name, caller) {
    this.write(`${name}/ledger.py`, `def settle():\n    pass\n\n\ndef ${caller}():\n    settle()\n`);
    execFileSync('git', ['init', '--quiet'], { cwd: this.path(name), env: this.env });
    return this.path(name);
  }

  dsh(args, cwd = this.root) {
    return promisify(execFile)(PROGRAM, args, { env: this.env, cwd, timeout: PATIENCE_MS });
  }

  headless({ task }, cwd) {
    return this.dsh(['--profile', 'headless', task], cwd);
  }

  /** Starts `dsh web`. `login` is the address that it prints, which from 0.2 has a token. */
  async web(port = 0) {
    const args = ['web', '--host', '127.0.0.1', '--port', String(port), '--no-open'];
    const options = { env: { ...this.env, ...DSH.webEnv }, cwd: this.root, stdio: ['ignore', 'pipe', 'inherit'] };
    const child = spawn(PROGRAM, args, options);
    const exited = once(child, 'exit');
    const stop = (signal) => {
      child.kill(signal);
      return exited;
    };
    running.add(stop);
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    const login = await until(() => {
      assert.equal(child.exitCode, null, output);
      return /dsh web: (http:\S+)\s/.exec(output)?.[1];
    });
    /** The process of one of our binaries that this DSH runs. */
    const pidOf = (product) => Number(execFileSync('pgrep', ['-P', String(child.pid), '-x', `dsh-${product}`]));
    return { login, url: new URL(login).origin, stop, pidOf };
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
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`it never happened: ${probe}`);
}

export const connectionId = (results) => /connectionId: (\S+)/.exec(results.join('\n'))?.[1];
