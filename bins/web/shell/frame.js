// What the three pages have around their graph: the bar on top, rows of lists, and passing messages.

/** @import { Child } from './dom.js' */
import { fill, h } from './dom.js';
import { iconButton } from './icons.js';
import { choose, preferences, words } from './preferences.js';

const TOAST_MS = 5000;
const toasts = h('div', { class: 'toasts', role: 'status' });

/**
 * @param {{title: Child, facts: Child, tools: Child}} bar
 * @param {...Child} content
 */
export function mountPage({ title, facts, tools }, ...content) {
  const theme = iconButton('theme', words('Light or dark', '浅色或深色'), () =>
    choose('theme', preferences.theme === 'dark' ? 'light' : 'dark'),
  );
  const onclick = () => choose('lang', preferences.lang === 'zh' ? 'en' : 'zh');
  const language = h(
    'button',
    { class: 'icon', title: words('切换到中文', 'Switch to English'), onclick },
    words('中', 'EN'),
  );
  document.body.append(
    h(
      'header',
      { class: 'bar' },
      h('h1', {}, title),
      h('div', { class: 'facts' }, facts),
      h('div', { class: 'tools' }, tools, theme, language),
    ),
    ...[h('main', {}, content), toasts],
  );
}

/** @param {...Child} parts */
export function setTitle(...parts) {
  fill(document.head.querySelector('title') ?? document.head.appendChild(h('title', {})), parts);
}

/**
 * The inside of a row in a list.
 * @param {Child} mark
 * @param {Child} title
 * @param {Child} detail
 * @returns {Child}
 */
export function rowContent(mark, title, detail) {
  return [mark, h('span', { class: 'name' }, title), detail && h('span', { class: 'detail' }, detail)];
}

/**
 * A list under a heading, or nothing if it is empty.
 * @param {Child} title
 * @param {Child[]} rows
 * @returns {Child}
 */
export function listSection(title, rows, total = rows.length) {
  return (
    total > 0 &&
    h('section', { class: 'list' }, h('h2', {}, title, h('small', {}, total.toLocaleString())), rows)
  );
}

/**
 * @param {Child} message
 * @param {'note' | 'error'} kind
 */
export function toast(message, kind = 'note') {
  const element = h('div', { class: `toast ${kind}` }, message);
  fill(toasts, element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/**
 * DSH's card is a sandboxed frame, which the clipboard's own interface refuses. The copy command works everywhere.
 * @param {string} text
 */
export function copy(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  toast(isCopied ? words('Copied', '已复制') : words('The browser allows no copying here', '浏览器不允许在此复制'));
}
