// The open page: its head, text, sources and backlinks.

/** @import { Child } from '../shell/dom.js' */
/** @import { Entry, WikiPage } from './api.js' */
/** @import { Host } from './commands.js' */
import { dotted, fill, h } from '../shell/dom.js';
import { listSection } from '../shell/frame.js';
import { iconButton } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { swatch } from '../viewer/controls.js';
import { anchored, exact, loadImages, rendered } from './article.js';
import { categoryColor, categoryName, entryRow } from './categories.js';
import { commands } from './commands.js';

const BACKLINKS_AT_ONCE = 300;

export class Reader {
  element = h('div', { class: 'scroll reader', tabindex: '-1' });
  /** @type {WikiPage | null} */
  page = null;
  #gone = h('p', { class: 'gone', role: 'status' });
  #article = h('article', {});
  #showsSource = false;
  /** Settles once the images have their sizes. */
  #images = Promise.resolve();
  #host;

  /** @param {Host & {search: (query: string) => void}} host */
  constructor(host) {
    this.#host = host;
    this.element.addEventListener('click', (event) => {
      if (!(event.target instanceof Element)) return;
      const tag = event.target.closest('.tag');
      if (tag) host.search(`tag:${tag.textContent?.slice(1)}`);
      const footnote = event.target.closest('.footnote-reference a');
      if (!footnote) return;
      event.preventDefault();
      document.getElementById(footnote.getAttribute('href')?.slice(1) ?? '')?.scrollIntoView();
    });
  }

  /** @param {WikiPage} page */
  show(page) {
    fill(this.#gone);
    // An update elsewhere must not take away the reader's selection or a half-made confirmation.
    if (JSON.stringify(page) === JSON.stringify(this.page)) return;
    const { element } = this;
    const isSame = page.path === this.page?.path;
    const top = isSame ? element.scrollTop : 0;
    const hadFocus = element.contains(document.activeElement);
    this.page = page;
    this.#showsSource &&= isSame;
    const sources = page.sources.map((entry) => entryRow(entry, null));
    fill(
      element,
      this.#head(page),
      this.#gone,
      this.#article,
      listSection(words('Sources', '来源'), sources),
      listSection(words('Backlinks', '反向链接'), backlinkRows(page.backlinks), page.backlinks.length),
    );
    this.#showText(page);
    element.scrollTop = top;
    if (hadFocus) element.focus();
  }

  /** An editor or a sync client may take a file away for a moment, so its text stays. */
  showGone() {
    fill(this.#gone, words('This file is no longer in the vault.', '此文件已不在知识库中。'));
  }

  /**
   * @param {Child} title
   * @param {Child} text
   */
  showMessage(title, text) {
    this.page = null;
    fill(this.element, h('div', { class: 'blank' }, h('h2', {}, title), h('p', {}, text)));
  }

  /** @param {number | string} place A distance from the top, or the end of a link: a heading or a `^block`. */
  async scrollTo(place) {
    const article = this.#article;
    const scroll = () => {
      if (typeof place === 'number') return void (this.element.scrollTop = place);
      const target = anchored(article, place);
      for (let fold = target?.closest('details'); fold; fold = fold.parentElement?.closest('details')) fold.open = true;
      target?.scrollIntoView();
    };
    scroll();
    const top = this.element.scrollTop;
    await this.#images;
    // The images have moved the text, but the reader may have moved on too.
    if (article.isConnected && this.element.scrollTop === top) scroll();
  }

  /** @param {WikiPage} page */
  #showText(page) {
    const article = this.#showsSource ? exact(page, page.content) : rendered(page);
    this.#article.replaceWith(article);
    this.#article = article;
    this.#images = loadImages(article);
  }

  /** @param {WikiPage} page */
  #head(page) {
    const time = page.frontmatter.updated ?? page.frontmatter.saved;
    const facts = h(
      'span',
      { title: page.path },
      dotted(categoryName(page.category), typeof time === 'string' && time, page.path),
    );
    const source = iconButton('code', words('Show the file as it is written', '查看源文件'), () => {
      this.#showsSource = !this.#showsSource;
      source.ariaPressed = String(this.#showsSource);
      this.#showText(page);
    });
    source.ariaPressed = String(this.#showsSource);
    const { buttons, box } = commands(page, this.#host);
    return [h('div', { class: 'meta' }, swatch(categoryColor(page.category)), facts, source, buttons), box];
  }
}

/**
 * The first of the backlinks, and a button that puts the next in its place.
 * @param {Entry[]} backlinks
 * @returns {HTMLElement[]}
 */
function backlinkRows(backlinks) {
  const rows = backlinks.slice(0, BACKLINKS_AT_ONCE).map((entry) => entryRow(entry, entry.summary));
  const rest = backlinks.slice(BACKLINKS_AT_ONCE);
  if (rest.length === 0) return rows;
  function showMore() {
    const next = backlinkRows(rest);
    more.replaceWith(...next);
    next[0].focus();
  }
  const more = h('button', { class: 'outlined', onclick: showMore }, words(`Show more (${rest.length})`, `显示更多（${rest.length}）`));
  return [...rows, more];
}
