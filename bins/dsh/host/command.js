// A slash command. The binary parses what was typed.
//
// DSH gives up on a command when the page that typed it is reloaded, and records no end for one that its own exit
// cut short. So a command runs on by itself, and its card asks here how it stands.

import { messageOf } from './pipe.js';
import { json, noSuchRoute } from './replies.js';
import { workspaceMeta } from './server.js';

/** @import { Server } from './server.js' */
/** @import { Dsh, RouteRequest, Wiring } from './types.js' */
/** @typedef {{kind: string, text: string}} Outcome */

const MOST_REMEMBERED = 200;

export class Command {
  #server;
  #wiring;
  /** @type {Map<string, Outcome | null>} By DSH's id, and null while it runs. */
  #runs = new Map();

  /**
   * @param {Server} server
   * @param {NonNullable<Wiring['command']>} wiring
   */
  constructor(server, wiring) {
    this.#server = server;
    this.#wiring = wiring;
  }

  /** @param {Dsh} ctx */
  register(ctx) {
    const { name, description, hint } = this.#wiring;
    ctx.commands.register({ name, description, input: { hint }, handler: (/** @type {Dsh} */ typed) => this.#run(ctx, typed) });
  }

  /** @param {RouteRequest} request */
  answer({ path, query }) {
    if (!path.endsWith('/api/command')) throw noSuchRoute();
    const id = new URLSearchParams(query).get('id') ?? '';
    return json({ isKnown: this.#runs.has(id), outcome: this.#runs.get(id) ?? null });
  }

  /**
   * @param {Dsh} ctx
   * @param {Dsh} typed
   */
  async #run(ctx, { commandId, agent, rawInput }) {
    this.#runs.set(String(commandId), null);
    for (const old of [...this.#runs.keys()].slice(0, -MOST_REMEMBERED)) this.#runs.delete(old);
    const outcome = await this.#server
      .request('dsh/command', { input: rawInput ?? '', _meta: workspaceMeta(ctx, agent) })
      .catch((error) => ({ kind: 'error', text: messageOf(error) }));
    this.#runs.set(String(commandId), outcome);
    return outcome;
  }
}
