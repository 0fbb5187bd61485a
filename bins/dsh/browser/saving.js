// Saving to the wiki with no dialog: from a selection, a reply, or one's own message.

import React from 'react';

import { markdownOf } from './markdown.js';
import { Icon, call, h, say, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */
/** @typedef {'selection' | 'assistant' | 'user'} Source */
/** @typedef {{text: string, markdown: () => string, source: Source, x: number, y: number, isMenu: boolean}} Offer */

export const ROUTE = '/knowledge-graph';
export const SAVING_STYLE = `
.dshg-popup { position: fixed; display: flex; flex-direction: column; padding: 4px; border-radius: 10px; z-index: 2;
  font-size: 13px; line-height: 20px; user-select: none; color: var(--dsw-alias-label-primary, CanvasText);
  background: var(--dsw-alias-bg-layer-3, Canvas); border: 1px solid var(--dsw-alias-border-l2, #8884);
  box-shadow: 0 4px 16px #0002; }
.dshg-popup > button { display: flex; align-items: center; gap: 6px; padding: 5px 10px; border: 0; border-radius: 6px;
  font: inherit; color: inherit; background: none; white-space: nowrap; cursor: pointer; outline: 0; }
.dshg-popup > button:is(:hover, :focus-visible) { background: var(--dsw-alias-interactive-bg-hover, #8882); }
.dshg-toast { top: 20px; left: 50%; translate: -50%; max-width: min(80vw, 520px); padding: 8px 14px; }`;

const BOOK_ICON = 'M8 4.2C7 3 5.2 2.6 1.8 2.7v9.6c3.4-.1 5.2.3 6.2 1.4 1-1.1 2.8-1.5 6.2-1.4V2.7C10.8 2.6 9 3 8 4.2v9.5';
const COPY_ICON = 'M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3';
const CHECK_ICON = 'm3 8.5 3.4 3.3L13 4.5';
const TOAST_MS = 4000;
const SAVED_REPLIES = 'dsh-graphs:saved-replies';
const MOST_SAVED_REPLIES = 2000;
/** Room for a popup, so that it stays in the window. */
const POPUP = { width: 210, row: 40 };
const NOT_SAVED_FROM = 'input, textarea, [contenteditable]:not([contenteditable="false"]), [role="dialog"], .dshg-panel';
/** DSH has no slot on a user's message. */
const OWN_MESSAGE = ':is([data-chat-flow-kind="user"], [data-chat-flow-kind="steering"], [class*="userRow"]) [class*="bubble"]';

const saveLabel = () => say('Save to knowledge base', '存入知识库');
const toasts = new EventTarget();

/**
 * Says how it went, and resolves to whether the text was saved.
 * @param {string} text
 * @param {Source} source
 */
async function save(text, source) {
  /** @type {(text: string, isError: boolean) => void} */
  const toast = (text, isError) => toasts.dispatchEvent(new CustomEvent('toast', { detail: { text, isError } }));
  try {
    const { title } = await call(ROUTE, 'save', { text: text.toWellFormed(), source });
    toast(say(`Saved “${title}”`, `已存入「${title}」`), false);
    return true;
  } catch (/** @type {Dsh} */ error) {
    toast(`${say('Not saved: ', '未能存入：')}${error.message}`, true);
    return false;
  }
}

/** The selected text and where it ends, unless it is in a field or a panel. */
function selected() {
  const selection = getSelection();
  if (!selection?.rangeCount || !selection.toString().trim()) return null;
  const range = selection.getRangeAt(0);
  const holder = range.commonAncestorContainer;
  const places = [holder instanceof Element ? holder : holder.parentElement, document.activeElement];
  if (places.some((place) => place?.closest(NOT_SAVED_FROM))) return null;
  const [text, kept] = [selection.toString(), range.cloneRange()];
  const end = [...range.getClientRects()].at(-1) ?? range.getBoundingClientRect();
  return { text, markdown: () => markdownOf(kept) || text, end };
}

/** @param {(offer: Offer | null | ((old: Offer | null) => Offer | null)) => void} setOffer */
function listenForOffers(setOffer) {
  const listening = new AbortController();
  /** @type {<K extends keyof DocumentEventMap>(type: K, listener: (event: DocumentEventMap[K]) => void) => void} */
  const on = (type, listener) => document.addEventListener(type, listener, { signal: listening.signal, capture: true });
  let isDragging = false;
  const follow = () => {
    const found = isDragging ? null : selected();
    /** @type {Offer | null} */
    const offer = found && { ...found, source: 'selection', x: found.end.right - 20, y: found.end.bottom + 6, isMenu: false };
    setOffer((old) => (old?.isMenu ? old : offer));
  };
  const isInPopup = (/** @type {Event} */ { target }) => target instanceof Element && target.closest('.dshg-popup');

  on('selectionchange', follow);
  on('scroll', follow);
  on('wheel', () => setOffer((old) => (old?.isMenu ? null : old)));
  on('keydown', ({ key }) => key === 'Escape' && setOffer(null));
  on('pointerdown', (event) => {
    if (isInPopup(event)) return;
    isDragging = event.button === 0;
    setOffer(null);
  });
  for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    on(type, (event) => {
      isDragging = false;
      if (!isInPopup(event)) follow();
    });
  }
  on('contextmenu', (event) => {
    const { target, shiftKey, clientX: x, clientY: y } = event;
    // Shift brings up the browser's own menu, as do links and fields.
    if (shiftKey || !(target instanceof Element) || target.closest(`a, img, ${NOT_SAVED_FROM}`)) return;
    const [selection, message] = [selected(), /** @type {HTMLElement | null} */ (target.closest(OWN_MESSAGE))];
    const text = selection?.text ?? message?.innerText;
    if (!text?.trim()) return;
    event.preventDefault();
    setOffer({ text, markdown: selection?.markdown ?? (() => text), source: selection ? 'selection' : 'user', x, y, isMenu: true });
  });
  return () => listening.abort();
}

/** The floating button and the context menu. */
export function SavePopup() {
  const [offer, setOffer] = React.useState(/** @type {Offer | null} */ (null));
  React.useEffect(() => listenForOffers(setOffer), []);
  if (!offer) return null;

  const { text, markdown, source, x, y, isMenu } = offer;
  /** @type {(path: string, label: string, act: () => unknown, autoFocus?: boolean) => React.ReactNode} */
  const item = (path, label, act, autoFocus) => {
    const onClick = () => {
      act();
      getSelection()?.removeAllRanges();
      setOffer(null);
    };
    return h('button', { type: 'button', role: isMenu ? 'menuitem' : undefined, autoFocus, onClick }, h(Icon, { path }), label);
  };
  const style = {
    left: Math.max(4, Math.min(x, innerWidth - POPUP.width)),
    top: Math.max(4, Math.min(y, innerHeight - POPUP.row * (isMenu ? 2 : 1))),
  };
  // A press would otherwise clear the selection, and this popup with it.
  const onMouseDown = (/** @type {React.MouseEvent} */ event) => event.preventDefault();
  return h(
    'div',
    { className: 'dshg-popup', role: isMenu ? 'menu' : undefined, style, onMouseDown },
    item(BOOK_ICON, saveLabel(), () => save(markdown(), source), isMenu),
    isMenu && item(COPY_ICON, say('Copy', '复制'), () => navigator.clipboard?.writeText(text)),
  );
}

export function SaveToast() {
  const [toast, setToast] = React.useState(/** @type {{text: string, isError: boolean} | null} */ (null));
  React.useEffect(() => {
    const show = (/** @type {Dsh} */ event) => setToast(event.detail);
    toasts.addEventListener('toast', show);
    return () => toasts.removeEventListener('toast', show);
  }, []);
  React.useEffect(() => {
    const timer = setTimeout(setToast, toast?.isError ? 2 * TOAST_MS : TOAST_MS, null);
    return () => clearTimeout(timer);
  }, [toast]);
  const className = `dshg-popup dshg-toast ${toast?.isError ? 'dshg-bad' : ''}`;
  return toast && h('div', { className, role: toast.isError ? 'alert' : 'status' }, toast.text);
}

/**
 * All that the assistant wrote in the turn of this message. Each tool call begins a new message.
 * @param {Dsh} snapshot Of the session or, from DSH 0.2.0, of the chat.
 * @param {string} messageId
 */
function replyText(snapshot, messageId) {
  const messages = [...snapshot.nodes.values()].map((node) => node.data?.finalNode ?? node).filter(({ blocks }) => blocks);
  const last = messages.find((message) => message.messageId === messageId);
  return messages
    .filter((message) => message === last || (last?.turn !== undefined && message.turn === last.turn))
    .sort((one, other) => one.seq - other.seq)
    .flatMap(({ blocks }) => blocks.filter((/** @type {Dsh} */ { kind, text }) => kind === 'text' && text.trim()))
    .map(({ text }) => text)
    .join('\n\n');
}

/** @returns {string[]} The ids of the replies that this browser has saved. */
function savedReplies() {
  try {
    return [...JSON.parse(localStorage.getItem(SAVED_REPLIES) ?? '[]')];
  } catch {
    return [];
  }
}

/** @param {string} messageId */
function rememberSaved(messageId) {
  try {
    localStorage.setItem(SAVED_REPLIES, JSON.stringify([...savedReplies(), messageId].slice(-MOST_SAVED_REPLIES)));
  } catch {
    // Without storage, the book is offered again after a reload.
  }
}

/** @param {Dsh} props */
export function SaveReply({ messageId, useChat, useSession }) {
  useLook();
  const text = (useChat ?? useSession)((/** @type {Dsh} */ snapshot) => replyText(snapshot, messageId));
  const [isSaved, setSaved] = React.useState(savedReplies().includes(messageId));
  if (!text.trim()) return null;
  const label = isSaved ? say('Saved to knowledge base', '已存入知识库') : saveLabel();
  const onClick = async () => {
    setSaved(true);
    if (await save(text, 'assistant')) rememberSaved(messageId);
    else setSaved(false);
  };
  return h(
    'button',
    { type: 'button', className: 'dshg-icon-button', title: label, 'aria-label': label, disabled: isSaved, onClick },
    h(Icon, { path: isSaved ? CHECK_ICON : BOOK_ICON }),
  );
}
