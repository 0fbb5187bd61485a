// A note's text: as Obsidian would show it, or exactly as it is written.

/** @import { Child } from '../shell/dom.js' */
/** @import { WikiPage } from './api.js' */
import { dotted, h } from '../shell/dom.js';
import { copy } from '../shell/frame.js';
import { iconButton } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { api } from './api.js';
import { hrefOf } from './categories.js';

/** The keys of the front matter that the page shows in other ways. */
const OWN_KEYS = ['title', 'category', 'summary', 'updated', 'saved'];

/** @param {WikiPage} page */
export function rendered(page) {
  if (page.verbatim !== null) return exact(page, page.verbatim);
  const article = h('article', {});
  // The server writes this from Markdown, and has turned the note's own HTML into text.
  article.innerHTML = page.html;
  if (article.firstElementChild?.tagName !== 'H1') article.prepend(h('h1', {}, page.title));
  article.firstElementChild?.after(propertyList(page));
  return article;
}

/**
 * @param {WikiPage} page
 * @param {string} text
 */
export function exact(page, text) {
  const button = iconButton('copy', words('Copy the text', '复制原文'), () => copy(text));
  return h('article', {}, h('h1', {}, page.title), h('div', { class: 'exact' }, button, h('pre', {}, text)));
}

/**
 * Fetches the vault's images, a few at a time so that the polling is not held up.
 * @param {HTMLElement} article
 */
export async function loadImages(article) {
  const waiting = [...article.querySelectorAll('img')];
  async function work() {
    for (let image; article.isConnected && (image = waiting.shift()); ) {
      const { from = '', target = '' } = image.dataset;
      try {
        image.src = (await api.image(from, target)).url;
        await image.decode();
      } catch {
        image.replaceWith(h('span', { class: 'unresolved' }, target));
      }
    }
  }
  await Promise.all([work(), work(), work()]);
}

/**
 * The heading, or for `^id` the block, that the end of a link names.
 * @param {Element} article
 * @param {string} anchor
 */
export function anchored(article, anchor) {
  const isOwn = (/** @type {Element} */ element) => !element.closest('.embed');
  if (anchor.startsWith('^')) {
    const mark = [...article.querySelectorAll(`[data-block="${CSS.escape(anchor.slice(1))}"]`)].find(isOwn);
    const block = mark?.closest('li, p, td');
    // An id on a line of its own names the block above it.
    return block?.textContent?.trim() ? block : block?.previousElementSibling;
  }
  const key = (/** @type {string | null} */ name) => name?.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const headings = [...article.querySelectorAll('h1, h2, h3, h4, h5, h6')].filter(isOwn);
  return headings.find((heading) => key(heading.textContent) === key(anchor));
}

/**
 * The rest of the front matter, with its links and tags.
 * @param {WikiPage} page
 */
function propertyList({ frontmatter, links }) {
  /**
   * @param {string} key
   * @param {unknown} value
   * @returns {Child}
   */
  function shown(key, value) {
    if (typeof value !== 'string') return JSON.stringify(value);
    if (/^tags?$/i.test(key)) {
      const tags = value.split(/[\s,#]+/).filter(Boolean);
      return tags.map((tag) => h('button', { class: 'tag' }, `#${tag}`));
    }
    if (/^https?:\/\/\S+$/.test(value)) {
      return h('a', { class: 'external', target: '_blank', rel: 'noopener noreferrer', href: value }, value);
    }
    const target = /^\[\[([^|]*?)(\|.*)?\]\]$/.exec(value)?.[1].trim();
    const link = links.find((link) => link.target === target);
    if (!link) return value;
    return link.path
      ? h('a', { href: hrefOf(link.path) }, link.label)
      : h('span', { class: 'unresolved' }, link.label);
  }
  const rows = Object.entries(frontmatter).map(([key, value]) => {
    const values = [value].flat().filter((item) => item !== null && item !== '');
    if (values.length === 0 || OWN_KEYS.includes(key)) return null;
    return [h('dt', {}, key), h('dd', {}, dotted(...values.map((item) => shown(key, item))))];
  });
  return h('dl', { class: 'properties' }, rows);
}
