// Calls the server that a page came from. The URLs are relative, so the page works wherever a host mounts it.

import { words } from './preferences.js';

/** The server answered, and said no. */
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

/** The server did not answer. */
export class Unreachable extends Error {}

/**
 * @param {string} route
 * @param {object} [body] Makes it a POST.
 */
export async function call(route, body) {
  const token = new URLSearchParams(location.search).get('token');
  const response = await fetch(`api/${route}`, {
    method: body ? 'POST' : 'GET',
    headers: { ...(token && { 'x-dsh-token': token }), ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Unreachable();
  });
  const answer = await response.json().catch(() => ({}));
  if (!answer.ok) throw new Refusal(response.status, answer.error ?? `HTTP ${response.status}`);
  return answer;
}

/**
 * What went wrong, and what to do about it.
 * @param {unknown} error
 */
export function messageOf(error) {
  if (error instanceof Unreachable) {
    return words(
      'The server cannot be reached. If it has stopped, start it again and open the URL that it prints.',
      '无法连接服务器。如果它已停止，请重新启动，并打开它输出的网址。',
    );
  }
  if (error instanceof Refusal && error.status === 401) {
    return words(
      'This page’s token is old, since the server has started again. Open the URL that it printed.',
      '服务器已重新启动，此页面的令牌已失效。请打开它输出的网址。',
    );
  }
  return error instanceof Error ? error.message : String(error);
}
