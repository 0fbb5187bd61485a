// The wiki's API. Its URLs are relative, so the page works wherever a host mounts it.

import { toast } from '../shell/frame.js';

/**
 * @typedef {{path: string, title: string, category: string, summary: string}} Entry
 * @typedef {Entry & {degree: number}} GraphNode
 * @typedef {{nodes: GraphNode[], edges: {source: string, target: string}[]}} WikiGraph
 * @typedef {Entry & {html: string, frontmatter: Record<string, unknown>, backlinks: Entry[], links: {target: string, label: string, path: string | null}[]}} WikiPage
 *
 * @typedef {object} Job
 * @property {string} id
 * @property {string} title
 * @property {'done' | 'failed' | 'undone'} status
 * @property {{path: string, title: string, category: string, change: 'created' | 'changed' | 'linked' | 'removed'}[]} pages
 * @property {number} at
 * @property {string} [error]
 *
 * @typedef {object} Status
 * @property {string} root
 * @property {string} revision
 * @property {{pages: number, links: number, raw: number} & Record<string, number>} stats
 * @property {{provider: string, model: string} | null} model
 * @property {{pending: number, held: number, running: {title: string} | null, recent: Job[]}} queue
 * @property {{action: 'organize' | 'delete', id: string, title: string} | null} undo
 */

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

/**
 * @param {string} route
 * @param {object} [body] Makes it a POST.
 */
async function call(route, body) {
  const token = new URLSearchParams(location.search).get('token');
  const response = await fetch(`api/${route}`, {
    method: body ? 'POST' : 'GET',
    headers: { ...(token && { 'x-dsh-token': token }), ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json().catch(() => ({}));
  if (!answer.ok) throw new Refusal(response.status, answer.error ?? `HTTP ${response.status}`);
  return answer;
}

export const api = {
  /** @type {() => Promise<Status>} */
  status: () => call('status'),
  /** @type {() => Promise<WikiGraph>} */
  graph: () => call('graph'),
  /** @type {(path: string) => Promise<WikiPage>} */
  page: (path) => call(`page?${new URLSearchParams({ path })}`),
  /** @type {(q: string) => Promise<{hits: (Entry & {snippet: string})[]}>} */
  search: (q) => call(`search?${new URLSearchParams({ q })}`),
  /** @type {(text: string) => Promise<{title: string, wikiPath: string}>} */
  save: (text) => call('save', { text: text.toWellFormed(), source: 'user' }),
  /** @type {(path: string) => Promise<{title: string}>} */
  delete: (path) => call('delete', { path }),
  /** @type {(id: string) => Promise<{action: string, id: string, title: string}>} */
  undo: (id) => call('undo', { id }),
  /** @type {() => Promise<unknown>} */
  retry: () => call('retry', {}),
};

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function complain(error) {
  toast(messageOf(error), 'error');
}
