// What the four browser halves share.

import React from 'react';

/** @typedef {any} Dsh DSH's plugin context, or props and data from it. They differ between versions. */

export const h = React.createElement;

const SHARED_STYLE = `
.dshg-card { box-sizing: border-box; overflow: hidden; list-style: none; font-size: 14px; line-height: 22px;
  color: var(--dsw-alias-label-primary, CanvasText); background: var(--dsw-alias-bg-layer-3, Canvas);
  border: 1px solid var(--dsw-alias-border-l2, #8884); border-radius: 12px; }
.dshg-head { display: flex; align-items: center; gap: 8px; padding: 10px 14px; }
.dshg-head > b { font-weight: 500; white-space: nowrap; }
.dshg-note { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
  font-size: 13px; color: var(--dsw-alias-label-tertiary, GrayText); }
.dshg-text { margin: 0; padding: 0 14px 12px; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px;
  color: var(--dsw-alias-label-secondary, CanvasText); }
.dshg-good { color: var(--dsw-alias-state-success-primary, #1a7f4b); }
.dshg-busy { color: var(--dsw-alias-state-warn-label, #9a6700); }
.dshg-bad { color: var(--dsw-alias-state-error-primary, #d1242f); }
.dshg-badge { flex: none; padding: 0 8px; border-radius: 10px; font-size: 11px; line-height: 20px; font-weight: 600;
  letter-spacing: .04em; text-transform: uppercase; background: color-mix(in srgb, currentColor 12%, transparent); }
.dshg-icon-button { display: inline-grid; place-items: center; flex: none; width: 28px; height: 28px; padding: 0;
  border: 0; border-radius: 50%; background: none; cursor: pointer; color: var(--dsw-alias-label-tertiary, GrayText); }
.dshg-icon-button:hover { background: var(--dsw-alias-interactive-bg-hover, #8882); }
.dshg-frame { display: block; width: 100%; border: 0; }`;

/**
 * A failure in a plugin must not take DSH's page with it.
 * @param {(ctx: Dsh) => void} apply
 */
export const guarded = (apply) => (/** @type {Dsh} */ ctx) => {
  try {
    addStyle(ctx, SHARED_STYLE);
    apply(ctx);
  } catch (error) {
    console.error('[dsh-graphs]', error);
  }
};

/** @type {(ctx: Dsh, css: string) => void} */
export const addStyle = (ctx, css) =>
  ctx.effect(() => {
    const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: css }));
    return () => style.remove();
  });

/**
 * Shows a view in a slot for as long as the host has that slot.
 * @type {(ctx: Dsh, options: {name: string} & Record<string, unknown>, View: React.FC<any>) => () => void}
 */
export const addView = (ctx, options, View) => ctx.slots.inject(options.name, () => ctx.slots.register(options, View));

/**
 * Adds a row to the conversation. It is derived from DSH's own events, so it is there after a reload.
 * @param {Dsh} ctx
 * @param {object} row
 * @param {string} row.kind
 * @param {(event: Dsh) => {id: string, role: 'start' | 'update'} | null} row.match Groups events into rows.
 * @param {(events: Dsh[]) => {seq: number, data: object} | null} row.build A row's place and content.
 * @param {React.FC<any>} row.View Gets the content as its props, and DSH's own as `host`.
 */
export function addChatRow(ctx, { kind, match, build, View }) {
  const definition = {
    kind,
    target: 'chat',
    match,
    start: () => ({}),
    update: () => ({}),
    buildViewNode: (/** @type {Dsh} */ { key, id, matches }) => {
      const row = build(matches.map((/** @type {Dsh} */ { event }) => event));
      const { location } = matches.at(-1) ?? {};
      return row && { key, kind, id, target: 'chat', anchorSeq: row.seq, location, visibility: 'visible', data: row.data };
    },
  };
  // The registry moved between versions.
  let isRegistered = false;
  for (const service of ['conversationEvents', 'uiConversation']) {
    ctx.inject([service], (/** @type {Dsh} */ scope) => {
      const registry = scope[service].events ?? scope[service];
      if (isRegistered || !registry.register) return;
      isRegistered = true;
      scope.effect(() => () => (isRegistered = false));
      registry.register(definition);
    });
  }
  addView(ctx, { name: 'conversation.chat.node', key: kind }, (host) => h(View, { ...host.node.data, host }));
}

export const language = () => (document.documentElement.lang.startsWith('zh') ? 'zh' : 'en');
export const theme = () => (document.body.hasAttribute('data-ds-dark-theme') ? 'dark' : 'light');

/** @type {(en: string, zh: string) => string} */
export const say = (en, zh) => (language() === 'zh' ? zh : en);

/** @param {() => void} changed */
function watchLook(changed) {
  const observer = new MutationObserver(changed);
  observer.observe(document.documentElement, { attributeFilter: ['lang'] });
  observer.observe(document.body, { attributeFilter: ['data-ds-dark-theme'] });
  return () => observer.disconnect();
}

/** Draws a view again when DSH's language or theme changes. */
export const useLook = () => React.useSyncExternalStore(watchLook, () => `${language()} ${theme()}`);

/**
 * One of our pages, in DSH's language and theme.
 * @param {React.IframeHTMLAttributes<HTMLIFrameElement>} props
 */
export function Frame(props) {
  const frame = React.useRef(/** @type {HTMLIFrameElement | null} */ (null));
  const tell = () => frame.current?.contentWindow?.postMessage({ theme: theme(), lang: language() }, '*');
  React.useEffect(tell, [useLook()]);
  return h('iframe', { className: 'dshg-frame', ref: frame, onLoad: tell, ...props });
}

/** @param {{path: string, size?: number}} props */
export function Icon({ path, size = 16 }) {
  const stroke = { stroke: 'currentColor', strokeWidth: 1.3, strokeLinecap: /** @type {const} */ ('round') };
  const box = { width: size, height: size, viewBox: '0 0 16 16', style: { flex: 'none' } };
  return h('svg', { ...box, ...stroke, fill: 'none', strokeLinejoin: 'round', 'aria-hidden': true }, h('path', { d: path }));
}

export const GRAPH_ICON =
  'M5.5 4a1.8 1.8 0 1 1-3.6 0 1.8 1.8 0 0 1 3.6 0ZM14.2 5.5a1.8 1.8 0 1 1-3.6 0 1.8 1.8 0 0 1 3.6 0Z' +
  'M8.8 12.4a1.8 1.8 0 1 1-3.6 0 1.8 1.8 0 0 1 3.6 0ZM5.5 4.3l5.1.9M4.4 5.7l1.9 5M11.3 6.9 8.1 11';

/** @type {(route: string, page?: Document) => HTMLMetaElement | null} Absent where DSH guards the route itself. */
const tokenTag = (route, page = document) => page.querySelector(`meta[name="dsh-graphs:${route}"]`);

/**
 * The token of the DSH that runs now. DSH's page outlives a restart, and then holds an old one.
 * @param {string} route
 */
export async function renewedToken(route) {
  const tag = tokenTag(route);
  if (!tag) return undefined;
  const html = await fetch('/', { cache: 'no-store' }).then((response) => response.text(), () => '');
  tag.content = tokenTag(route, new DOMParser().parseFromString(html, 'text/html'))?.content ?? tag.content;
  return tag.content;
}

/**
 * Calls the plugin's host half.
 * @param {string} route
 * @param {string} action
 * @param {object} [body] Makes it a POST.
 */
export async function call(route, action, body) {
  const send = (/** @type {string | undefined} */ token) =>
    fetch(`${route}/api/${action}`, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...(token && { 'x-dsh-token': token }) },
      body: body && JSON.stringify(body),
    }).catch((cause) => {
      throw new Error(say('DSH does not answer. Start it again.', 'DSH 没有响应，请重新启动。'), { cause });
    });
  const token = tokenTag(route)?.content;
  let response = await send(token);
  if (token && response.status === 401) response = await send(await renewedToken(route));
  const answer = await response.json().catch(() => ({}));
  if (answer.ok) return answer;
  throw new Error(answer.error ?? say('This plugin is not loaded. Reload the page.', '该插件未加载，请刷新页面。'));
}
