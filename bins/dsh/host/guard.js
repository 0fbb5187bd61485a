// Keeps other sites away from a plugin's route. DSH itself lets any request through to one.

import { randomBytes, timingSafeEqual } from 'node:crypto';

import { Refusal } from './replies.js';

/** @import { IncomingMessage } from 'node:http' */
/** @import { Dsh } from './types.js' */

/** Made once for each launch, so that an open page outlives a reload of the plugin. */
const TOKEN = Buffer.from(randomBytes(24).toString('base64url'));
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** @param {Dsh} ctx */
function hasOwnGuard(ctx) {
  return typeof ctx.get('connection')?.requestRejection === 'function';
}

/**
 * Puts the token into DSH's page, which only that page's own scripts can read.
 * @param {Dsh} ctx
 * @param {string} route
 */
export function publishToken(ctx, route) {
  const tag = `<meta name="dsh-graphs:${route}" content="${TOKEN}">`;
  const add = (/** @type {string} */ html) => (hasOwnGuard(ctx) ? html : html.replace('</head>', `${tag}</head>`));
  if (ctx.webServer.tapIndex) ctx.effect(() => ctx.webServer.tapIndex(add));
}

/**
 * Throws unless the request may be served. It decides from the head alone, so a stranger's body is never read.
 * @param {Dsh} ctx
 * @param {IncomingMessage} request
 * @param {URL} url
 */
export function admit(ctx, request, url) {
  if (hasOwnGuard(ctx)) {
    const status = ctx.get('connection').requestRejection(request);
    if (status) throw new Refusal(status, 'DSH does not know this browser. Open the address that `dsh web` printed.');
    return;
  }
  const { host = '', origin, 'x-dsh-token': header } = request.headers;
  if (!LOOPBACK.test(host)) throw new Refusal(403, 'Open DSH as 127.0.0.1 or localhost, through `ssh -L` if it is remote.');
  if (origin !== undefined && origin !== `http://${host}`) throw new Refusal(403, 'Requests from other sites are refused.');
  const token = Buffer.from(String(header ?? url.searchParams.get('token')));
  if (token.length !== TOKEN.length || !timingSafeEqual(token, TOKEN)) {
    throw new Refusal(401, 'DSH has restarted, or this page was not opened from it. Reload DSH, and open it from there.');
  }
}
