// A slash command. The binary parses what was typed.

import { messageOf } from './pipe.js';
import { workspaceMeta } from './server.js';

/** @import { Server } from './server.js' */
/** @import { Dsh, Wiring } from './types.js' */

/**
 * @param {Dsh} ctx
 * @param {Server} server
 * @param {NonNullable<Wiring['command']>} command
 */
export function addCommand(ctx, server, { name, description, hint }) {
  ctx.commands.register({
    name,
    description,
    input: { hint },
    handler: (/** @type {Dsh} */ { agent, rawInput, signal }) =>
      server
        .request('dsh/command', { input: rawInput ?? '', _meta: workspaceMeta(ctx, agent) }, signal)
        .catch((error) => ({ kind: 'error', text: messageOf(error) })),
  });
}
