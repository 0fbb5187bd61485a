// Serves a site below one path of DSH's web server.

import { admit, publishToken } from './guard.js';
import { Refusal, failure } from './replies.js';

/** @import { IncomingMessage, ServerResponse } from 'node:http' */
/** @import { Dsh, Site } from './types.js' */

/** It holds the largest graph that a card draws. The wiki has a lower limit of its own. */
const MAX_BODY_BYTES = 16 << 20;
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "frame-ancestors 'self'; base-uri 'none'; form-action 'none'; object-src 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/**
 * @param {Dsh} ctx
 * @param {string} path
 * @param {Site} site
 */
export function addRoute(ctx, path, site) {
  /** @type {(request: IncomingMessage, response: ServerResponse) => Promise<void>} */
  const handler = async (request, response) => {
    const answered = answer(ctx, request, site).catch((error) => failure(error, request.headers.accept));
    const { status, contentType, body, encoding = 'utf8' } = await answered;
    response.writeHead(status, { ...HEADERS, 'content-type': contentType }).end(body, encoding);
  };
  ctx.effect(() => ctx.webServer.register({ kind: 'prefix', path, handler }));
  publishToken(ctx, path);
}

/**
 * @param {Dsh} ctx
 * @param {IncomingMessage} request
 * @param {Site} site
 */
async function answer(ctx, request, site) {
  const { method = 'GET', url: target = '/', headers } = request;
  const url = new URL(target, 'http://localhost');
  admit(ctx, request, url);
  // Another site's form can send any type but this one.
  if (method === 'POST' && !/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
    throw new Refusal(415, 'send the body as application/json');
  }
  const chunks = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Refusal(413, `the request is larger than ${MAX_BODY_BYTES >> 20} MiB`);
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks).toString();
  return site({ method, path: url.pathname, query: url.search.slice(1), accept: headers.accept, body });
}
