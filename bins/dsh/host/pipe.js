// One child process, and JSON-RPC in both directions over its standard input and output.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** @import { Method } from './types.js' */

/** Time to stop children and close database sessions, first after the input closes and then after SIGTERM. */
const GRACE_MS = 3000;

export class Pipe {
  #child;
  #methods;
  #nextId = 1;
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #waiting = new Map();
  #life = new AbortController();

  /**
   * @param {string} command
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} env
   * @param {Record<string, Method>} methods The requests and notifications that the child may send.
   * @param {(line: string) => void} log Gets what it writes to standard error.
   */
  constructor(command, args, env, methods, log) {
    this.#methods = methods;
    this.#child = spawn(command, args, { env, windowsHide: true });
    /** Resolves, with the reason, when the process has gone. */
    this.closed = once(this.#life.signal, 'abort').then(() => this.causeOfEnd);
    this.#child.on('error', (error) => this.#end(error));
    // Not `close`, which would also wait for a grandchild that has kept standard error open.
    Promise.all([once(this.#child, 'exit'), once(this.#child.stdout, 'close')]).then(
      ([[code, signal]]) => this.#end(new Error(`it exited with ${signal ?? `code ${code}`}`)),
      (error) => this.#end(error),
    );
    createInterface(this.#child.stderr).on('line', log);
    // A failed write is followed by the exit.
    this.#child.stdin.on('error', () => {});

    // Not readline, which also ends a line at U+2028, a character that JSON leaves as it is.
    let partial = '';
    this.#child.stdout.setEncoding('utf8').on('data', (/** @type {string} */ chunk) => {
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) this.#receive(line);
    });
  }

  /** @returns {Error | undefined} */
  get causeOfEnd() {
    return this.#life.signal.reason;
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal] Cancels the work in the child too.
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted();
    this.#life.signal.throwIfAborted();
    const id = this.#nextId++;
    const answer = Promise.withResolvers();
    const cancel = () => {
      this.notify('notifications/cancelled', { requestId: id });
      answer.reject(signal?.reason);
    };
    this.#waiting.set(id, answer);
    signal?.addEventListener('abort', cancel);
    try {
      this.#send({ id, method, params });
      return await answer.promise;
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /**
   * @param {string} method
   * @param {object} [params]
   */
  notify(method, params) {
    this.#send({ method, params });
  }

  /** Asks ever more firmly, and resolves when the process has gone. */
  async close() {
    this.#child.stdin.end();
    const timers = /** @type {const} */ (['SIGTERM', 'SIGKILL']).map((signal, earlier) =>
      setTimeout(() => this.#child.kill(signal), GRACE_MS * (earlier + 1)),
    );
    await this.closed;
    timers.forEach(clearTimeout);
  }

  /** @param {object} message */
  #send(message) {
    // Half a surrogate pair, as from a cut string, would have the request refused.
    const line = JSON.stringify({ jsonrpc: '2.0', ...message }).replace(/\\(?:\\|(ud[89a-f]..))/g, (escape, half) =>
      half ? '\ufffd' : escape,
    );
    if (this.#child.stdin.writable) this.#child.stdin.write(`${line}\n`);
  }

  /** @param {string} line */
  #receive(line) {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return;
    }
    if (message?.method) void this.#answer(message);
    else if (message?.error) this.#waiting.get(message.id)?.reject(new Error(message.error.message));
    else this.#waiting.get(message?.id)?.resolve(message.result);
  }

  /** @param {{id?: string | number, method: string, params?: unknown}} request */
  async #answer({ id, method, params }) {
    let outcome;
    try {
      outcome = Object.hasOwn(this.#methods, method)
        ? { result: await this.#methods[method](params, this.#life.signal) }
        : { error: { code: -32601, message: `there is no method ${method}` } };
    } catch (error) {
      outcome = { error: { code: -32603, message: messageOf(error) } };
    }
    if (id !== undefined) this.#send({ id, ...outcome });
  }

  /** @param {Error} reason */
  #end(reason) {
    this.#life.abort(reason);
    for (const { reject } of this.#waiting.values()) reject(reason);
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
