// The open page: its text, sources and backlinks, and its delete button.

/** @import { Child } from '../shell/dom.js' */
/** @import { WikiPage } from './api.js' */
import { dotted, fill, h } from '../shell/dom.js';
import { listSection } from '../shell/frame.js';
import { iconButton } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { swatch } from '../viewer/controls.js';
import { PAGE_CATEGORIES, RAW, categoryColor, categoryName, entryRow, hrefOf } from './categories.js';

const MAX_BACKLINKS = 300;
/** The keys of the front matter that the page shows in other ways. */
const OWN_KEYS = ['title', 'category', 'summary', 'updated', 'saved'];

export class Reader {
  element = h('div', { class: 'scroll reader', tabindex: '-1' });
  /** @type {WikiPage | null} */
  page = null;
  #remove;

  /** @param {(page: WikiPage) => Promise<void>} remove Called once the user has confirmed. */
  constructor(remove) {
    this.#remove = remove;
    this.element.addEventListener('click', (event) => {
      const footnote = event.target instanceof Element && event.target.closest('.footnote-reference a');
      if (!footnote) return;
      event.preventDefault();
      document.getElementById(footnote.getAttribute('href')?.slice(1) ?? '')?.scrollIntoView();
    });
  }

  /** @param {WikiPage} page */
  show(page) {
    // An update elsewhere must not take away the reader's selection or a half-made confirmation.
    if (JSON.stringify(page) === JSON.stringify(this.page)) return;
    const { element } = this;
    const top = page.path === this.page?.path ? element.scrollTop : 0;
    const hadFocus = element.contains(document.activeElement);
    this.page = page;
    const article = h('article', {});
    // The server writes this from Markdown, and has turned the note's own HTML into text.
    article.innerHTML = page.html;
    if (article.firstElementChild?.tagName !== 'H1') article.prepend(h('h1', {}, page.title));
    article.firstElementChild?.after(propertyList(page));
    const cited = new Map(
      page.links.flatMap(({ path, label }) => (path?.startsWith(`${RAW}/`) ? [[path, label]] : [])),
    );
    const sources = [...cited].map(([path, title]) => entryRow({ path, title, category: RAW }, null));
    const backlinks = page.backlinks.slice(0, MAX_BACKLINKS).map((entry) => entryRow(entry, entry.summary));
    fill(
      element,
      this.#head(page),
      article,
      listSection(words('Sources', '来源'), sources),
      listSection(words('Backlinks', '反向链接'), backlinks, page.backlinks.length),
    );
    element.scrollTop = top;
    if (hadFocus) element.focus();
  }

  /**
   * @param {Child} title
   * @param {Child} text
   */
  showMessage(title, text) {
    this.page = null;
    fill(this.element, h('div', { class: 'blank' }, h('h2', {}, title), h('p', {}, text)));
  }

  /** @param {string} text */
  scrollToHeading(text) {
    const key = (/** @type {string | null} */ name) => name?.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
    const headings = this.element.querySelectorAll('article :is(h1, h2, h3, h4, h5, h6)');
    [...headings].find((heading) => key(heading.textContent) === key(text))?.scrollIntoView();
  }

  /** @param {WikiPage} page */
  #head(page) {
    const { updated, saved } = page.frontmatter,
      time = updated ?? saved;
    const question = h('div', {
      class: 'confirm',
      role: 'alertdialog',
      'aria-labelledby': 'question',
      hidden: true,
    });
    const dismiss = () => {
      question.hidden = true;
      trash.focus();
    };
    const cancel = h('button', { class: 'outlined', onclick: dismiss }, words('Cancel', '取消'));
    const trash = iconButton('trash', words('Delete page', '删除页面'), () => {
      question.hidden = false;
      cancel.focus();
    });
    question.addEventListener('keydown', (event) => event.key === 'Escape' && dismiss());
    fill(
      question,
      h(
        'p',
        { id: 'question' },
        words(
          `Delete “${page.title}” and the links to it? Its sources are kept.`,
          `删除「${page.title}」及指向它的链接？原始资料会保留。`,
        ),
      ),
      cancel,
      h(
        'button',
        { class: 'danger', onclick: () => (dismiss(), this.#remove(page)) },
        words('Delete', '确认删除'),
      ),
    );
    const facts = h(
      'span',
      { title: page.path },
      dotted(categoryName(page.category), typeof time === 'string' && time, page.path),
    );
    const canDelete = PAGE_CATEGORIES.includes(page.category);
    return [
      h('div', { class: 'meta' }, swatch(categoryColor(page.category)), facts, canDelete && trash),
      question,
    ];
  }
}

/**
 * The rest of the front matter, with its links.
 * @param {WikiPage} page
 */
function propertyList({ frontmatter, links }) {
  /** @param {unknown} value */
  const shown = (value) => {
    if (typeof value !== 'string') return JSON.stringify(value);
    const target = /^\[\[([^|]*?)(\|.*)?\]\]$/.exec(value)?.[1].trim();
    const link = links.find((link) => link.target === target);
    if (!link) return value;
    return link.path
      ? h('a', { href: hrefOf(link.path) }, link.label)
      : h('span', { class: 'unresolved' }, link.label);
  };
  const rows = Object.entries(frontmatter).map(([key, value]) => {
    const values = [value ?? []].flat().map(shown);
    return values.length > 0 && !OWN_KEYS.includes(key) && [h('dt', {}, key), h('dd', {}, dotted(...values))];
  });
  return h('dl', { class: 'properties' }, rows);
}
