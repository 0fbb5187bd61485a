// Keeps the binary running as an MCP server, and knows its tools and instructions.

import { EventEmitter } from 'node:events';

import { Pipe, messageOf } from './pipe.js';

/** @import { Dsh, Method } from './types.js' */
/** @typedef {{name: string, description?: string, inputSchema: object, annotations?: {readOnlyHint?: boolean}}} Tool */
/** @typedef {{program: string, binary: string, args: string[], row: unknown, methods: Record<string, Method>}} Launch */

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;
const HANDSHAKE_MS = 30_000;

/** Emits `tools` when they have been listed anew. They stay known while the binary is down. */
export class Server extends EventEmitter {
  /** @type {Tool[]} */
  tools = [];
  instructions = '';
  #launch;
  /** @type {{pipe: Pipe, ready: Promise<void>} | undefined} */
  #run;
  /** @type {NodeJS.Timeout | undefined} */
  #retry;
  #retryMs = FIRST_RETRY_MS;
  #listings = 0;
  #lastWarning = '';
  #isStopped = false;
  #attempted = Promise.withResolvers();

  /** @param {Launch} launch */
  constructor(launch) {
    super();
    this.#launch = launch;
    this.program = launch.program;
    /** Resolves when the tools are known or the first start has failed. */
    this.firstAttempt = this.#attempted.promise;
    this.#tryToStart();
  }

  /**
   * Starts the binary first if it is down. A request that it died of is not repeated.
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   */
  async request(method, params, signal) {
    if (this.#isStopped) throw new Error(`${this.program} has been unloaded`);
    const { pipe, ready } = this.#run ?? this.#start();
    await ready;
    try {
      return await pipe.request(method, params, signal);
    } catch (error) {
      if (error !== pipe.causeOfEnd) throw error;
      throw new Error(`${this.program} stopped during the call (${messageOf(error)}). Call again to restart it.`, {
        cause: error,
      });
    }
  }

  async stop() {
    this.#isStopped = true;
    clearTimeout(this.#retry);
    await this.#run?.pipe.close();
  }

  /** @param {string} text Left out if it was the last thing said. */
  warn(text) {
    if (text !== this.#lastWarning) console.error(`[${this.program}] ${text}`);
    this.#lastWarning = text;
  }

  #start() {
    clearTimeout(this.#retry);
    const { binary, args, row, methods } = this.#launch;
    const env = { ...process.env, DSH_GRAPHS_ROW: JSON.stringify(row) };
    const heard = { ...methods, ping: () => ({}), 'notifications/tools/list_changed': () => this.#list(pipe) };
    /** @type {Pipe} */
    const pipe = new Pipe(binary, args, env, heard, (line) => console.error(`[${this.program}] ${line.trimStart()}`));
    const run = { pipe, ready: this.#greet(pipe) };
    this.#run = run;
    void this.#watch(run);
    return run;
  }

  /** @param {Pipe} pipe */
  async #greet(pipe) {
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'dsh-graphs', version: '1' } };
    try {
      this.instructions = (await pipe.request('initialize', hello, AbortSignal.timeout(HANDSHAKE_MS))).instructions ?? '';
      pipe.notify('notifications/initialized');
    } catch (error) {
      void pipe.close();
      const remedy = `If it has moved, run \`${this.program} install\` again.`;
      throw new Error(`cannot start ${this.#launch.binary}: ${messageOf(error)}. ${remedy}`, { cause: error });
    }
  }

  /** @param {{pipe: Pipe, ready: Promise<void>}} run */
  async #watch({ pipe, ready }) {
    const started = Date.now();
    const failure = await ready.then(() => void this.#list(pipe), messageOf);
    if (failure) this.#attempted.resolve(undefined);
    const reason = await pipe.closed;
    this.#run = undefined;
    if (this.#isStopped) return;
    this.warn(failure ?? `${messageOf(reason)}, and will be started again`);
    if (Date.now() - started > LONGEST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
    this.#retry = setTimeout(() => this.#tryToStart(), this.#retryMs).unref();
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  /** Node throws some failures to spawn at once, and from a timer that would end DSH. */
  #tryToStart() {
    try {
      this.#start();
    } catch (error) {
      this.warn(`cannot start ${this.#launch.binary}: ${messageOf(error)}`);
      this.#attempted.resolve(undefined);
      this.#retry = setTimeout(() => this.#tryToStart(), LONGEST_RETRY_MS).unref();
    }
  }

  /**
   * Our binaries list all their tools on one page.
   * @param {Pipe} pipe
   */
  async #list(pipe) {
    const listing = ++this.#listings;
    try {
      const { tools } = await pipe.request('tools/list', {});
      if (listing !== this.#listings) return;
      this.tools = tools;
      this.emit('tools');
    } catch (error) {
      if (!this.#isStopped) this.warn(`cannot list its tools: ${messageOf(error)}`);
    }
    this.#attempted.resolve(undefined);
  }
}

/**
 * The `_meta` that tells the binary which workspace a request is about.
 * @param {Dsh} ctx
 * @param {Dsh} agent Absent outside a session.
 */
export function workspaceMeta(ctx, agent) {
  const session = agent?.session;
  // From DSH 0.2.1 a session can leave the folder that it began in.
  const cwd = session && (ctx.get('workingDirectory')?.get(session) ?? session.header?.cwd);
  return typeof cwd === 'string' ? { 'dsh/cwd': cwd } : {};
}
