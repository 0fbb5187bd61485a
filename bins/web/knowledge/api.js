// The wiki's API.

import { call, messageOf } from '../shell/api.js';
import { toast } from '../shell/frame.js';

/**
 * @typedef {{path: string, title: string, category: string, summary: string}} Entry
 * @typedef {Entry & {degree: number}} GraphNode
 * @typedef {{nodes: GraphNode[], edges: {source: string, target: string}[]}} WikiGraph
 * @typedef {Entry & {html: string, content: string, verbatim: string | null, sources: Entry[], frontmatter: Record<string, unknown>, backlinks: Entry[], links: {target: string, label: string, path: string | null}[]}} WikiPage
 *
 * @typedef {object} Job
 * @property {string} id
 * @property {string} title
 * @property {'done' | 'failed' | 'undone'} status
 * @property {{path: string, title: string, category: string, change: 'created' | 'changed' | 'linked' | 'removed'}[]} pages
 * @property {number} at
 * @property {string} [error]
 * @property {string[]} [remarks]
 *
 * @typedef {{id: string, title: string, note: string, held: string | null, state: 'queued' | 'running' | 'failed' | 'cancelled' | 'undone'}} WaitingJob
 * @typedef {{number: number, id: string, title: string, at: number | null, action: 'organize' | 'delete' | 'rename' | 'merge' | 'write'}} Operation
 *
 * @typedef {object} Status
 * @property {string} root
 * @property {string} revision
 * @property {{pages: number, links: number, raw: number} & Record<string, number>} stats
 * @property {{provider: string, model: string} | null} model
 * @property {{pending: number, held: number, running: {title: string} | null, waiting: {reason: string, until: number | null} | null, recent: Job[]}} queue
 * @property {Operation | null} undo
 */

export const api = {
  /** @type {() => Promise<Status>} */
  status: () => call('status'),
  /** @type {() => Promise<{jobs: WaitingJob[], history: Operation[]}>} */
  queue: () => call('queue'),
  /** @type {() => Promise<WikiGraph>} */
  graph: () => call('graph'),
  /** @type {(path: string) => Promise<WikiPage>} */
  page: (path) => call(`page?${new URLSearchParams({ path })}`),
  /** @type {(from: string, target: string) => Promise<{url: string}>} */
  image: (from, target) => call(`image?${new URLSearchParams({ from, target })}`),
  /** @type {(q: string) => Promise<{hits: (Entry & {snippet: string, weak: boolean})[], notices: import('./notices.js').Notice[]}>} */
  search: (q) => call(`search?${new URLSearchParams({ q })}`),
  /** @type {(text: string, again: boolean) => Promise<{title: string, wikiPath: string}>} */
  save: (text, again) => call('save', { text: text.toWellFormed(), source: 'user', again }),
  /** @type {(path: string) => Promise<{title: string}>} */
  delete: (path) => call('delete', { path }),
  /** @type {(path: string) => Promise<{removed: string[], changed: string[], remaining: string[]}>} */
  forgetting: (path) => call(`forgetting?${new URLSearchParams({ path })}`),
  /** @type {(path: string) => Promise<unknown>} */
  forget: (path) => call('forget', { path }),
  /** @type {(path: string, title: string) => Promise<{path: string}>} */
  rename: (path, title) => call('rename', { path, title }),
  /** @type {(path: string, into: string) => Promise<{path: string}>} */
  merge: (path, into) => call('merge', { path, into }),
  /** @type {(number: number) => Promise<Operation & {pages: string[]}>} */
  undo: (number) => call('undo', { number }),
  /** @type {(id: string, action: 'cancel' | 'retry' | 'dismiss') => Promise<unknown>} */
  job: (id, action) => call('job', { id, action }),
  /** @type {() => Promise<unknown>} */
  wake: () => call('wake', {}),
  /** @type {() => Promise<unknown>} */
  retry: () => call('retry', {}),
};

/** @param {unknown} error */
export function complain(error) {
  toast(messageOf(error), 'error');
}
