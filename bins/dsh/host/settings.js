// The routes behind the bridge's settings card. The binary reads and watches the saved settings itself, so
// that it never starts a server before it knows them.

import { messageOf } from './pipe.js';
import { Refusal, json, noSuchRoute } from './replies.js';

/** @import { Server } from './server.js' */
/** @import { Dsh, RouteRequest } from './types.js' */

/** As much of a schemastery schema as DSH uses. It takes anything, and keeps `env` out of the browser. */
const SCHEMA = Object.assign((/** @type {unknown} */ section) => section ?? {}, {
  type: 'object',
  dict: { env: { meta: { role: 'secret' } } },
  toJSON: () => ({ type: 'object', meta: {}, dict: {} }),
});

export class SettingsSite {
  #server;
  #namespace;
  /** @type {Dsh} */
  #store;

  /**
   * @param {Server} server
   * @param {string} namespace
   */
  constructor(server, namespace) {
    this.#server = server;
    this.#namespace = namespace;
  }

  /** @param {Dsh} ctx */
  register(ctx) {
    ctx.effect(() => {
      // DSH 0.1.7 has no `register`. The binary then stores the section itself.
      this.#store = ctx.settings.register?.(this.#namespace, SCHEMA);
      return () => (this.#store = undefined);
    });
  }

  /** @param {RouteRequest} request */
  async answer({ method, path, body }) {
    /** @type {Record<string, () => Promise<object>>} */
    const routes = {
      'GET status': () => this.#server.request('dsh/card', {}),
      'POST save': async () => this.#save(await this.#server.request('dsh/edit', JSON.parse(body))),
      'POST reset': () => this.#save({}),
      'POST restart': () => this.#server.request('dsh/restart', {}),
    };
    const route = routes[`${method} ${path.split('/api/')[1]}`];
    if (!route) throw noSuchRoute();
    try {
      return json({ ...(await route()), isInDshSettings: Boolean(this.#store) });
    } catch (error) {
      throw new Refusal(400, messageOf(error));
    }
  }

  /** @param {object} section */
  async #save(section) {
    await this.#store?.replace(section);
    return this.#server.request('dsh/adopt', section);
  }
}
