// What a route answers. A script gets JSON, and a person who opens a URL gets a page.

import { messageOf } from './pipe.js';

/** @import { RouteResponse } from './types.js' */

/** A request that is not served. The message says what to do. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const noSuchRoute = () => new Refusal(404, "There is no page here. This plugin's cards are in DSH's own page.");

/** @type {(facts: object, status?: number) => RouteResponse} */
export const json = (facts, status = 200) => ({
  status,
  contentType: 'application/json; charset=utf-8',
  body: JSON.stringify({ ok: status === 200, ...facts }),
});

/**
 * @param {unknown} error Anything but a refusal is a failure of the binary.
 * @param {string} [accept] The request's header.
 * @returns {RouteResponse}
 */
export function failure(error, accept) {
  const status = error instanceof Refusal ? error.status : 502;
  if (!accept?.startsWith('text/html')) return json({ error: messageOf(error) }, status);
  const text = messageOf(error).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const body = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Cannot show this page</title>
<body style="font: 16px/1.5 system-ui; max-width: 40em; margin: 15vh auto; padding: 0 1em; background: Canvas">
<h1>Cannot show this page</h1>
<p style="white-space: pre-wrap">${text}</p>
<p><a href="/" target="_top">Open DSH</a></p>
`;
  return { status, contentType: 'text/html; charset=utf-8', body };
}
