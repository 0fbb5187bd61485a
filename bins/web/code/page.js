// The code page. The URL's fragment names what is open, and the browser's history keeps how it was being read.

/** @import { Picture } from './pictures.js' */
/** @import { Facts, Library, Sheet } from './sheet.js' */
import { messageOf } from '../shell/api.js';
import { dotted, fill, h } from '../shell/dom.js';
import { mountPage, setTitle, toast } from '../shell/frame.js';
import { counted, storage, words } from '../shell/preferences.js';
import { legendEntry } from '../viewer/controls.js';
import { Viewer } from '../viewer/viewer.js';
import { finder } from './finder.js';
import { FIRST_ROWS_OF_MAIN, keyOf, panelFor, trailTo } from './panel.js';
import { KIND_GROUPS, LEAST_ZOOM, colorOfItem, hasPicture, pictureOf } from './pictures.js';
import { link, locationOf } from './rows.js';
import { isSymbol, linkTo, wanted } from './sheet.js';
import { kindOf, nameOf } from './wording.js';

/** Browsers refuse a page that rewrites its history too often. */
const REMEMBER_MS = 100;
const TESTS_KEY = 'dsh-graphs.tests';
const NAME = words('Code graph', '代码图谱');
const SNAPSHOT = words(
  'As of the last build, and without source text. dsh-graphify view is always current.',
  '这是上次构建时的快照，不含源代码文本；dsh-graphify view 始终是最新的。',
);

/** @param {Library} library */
export function start(library) {
  new CodePage(library).show();
}

class CodePage {
  #library;
  #facts = h('span', {});
  #notice = h('p', { class: 'notice', role: 'status' });
  #trail = h('nav', { 'aria-label': words('Where you are', '当前位置') });
  #panel = h('div', { class: 'scroll panel', tabindex: '-1' });
  #tests = h('input', { type: 'checkbox', checked: storage('sessionStorage')?.getItem(TESTS_KEY) === 'true' });
  #viewer = new Viewer({
    open: (id) => this.#openNode(id),
    describeNode: (id) => this.#describe(id),
    onDepth: (depth) => this.#setDepth(depth),
    leastZoom: LEAST_ZOOM,
  });
  /** @type {Sheet | null} */
  #sheet = null;
  /** @type {Picture | null} */
  #picture = null;
  /** The URL's fragment when the sheet was shown. */
  #shownHash = '';
  /** @type {Record<string, number>} */
  #open = {};
  /** The layers around a symbol. */
  #depth = 1;
  /** These count loads and drawings, so that a slow one does not replace a later one. */
  #loads = 0;
  #drawings = 0;

  /** @param {Library} library */
  constructor(library) {
    this.#library = library;
    const search = finder(library, {
      go: (place, line) => {
        location.hash = linkTo(place, line);
        this.#panel.focus();
      },
      highlight: (ids) => this.#viewer.highlight(ids?.some((id) => this.#picture?.rows.has(id)) ? ids : null),
    });
    const tests = h('label', { class: 'tests', title: words('Draw test code too', '同时绘制测试代码') }, this.#tests, words('Tests', '测试代码'));
    const footer = library.isSnapshot && h('footer', {}, SNAPSHOT);
    mountPage(
      { title: library.project, facts: this.#facts, tools: [tests, search] },
      this.#viewer,
      h('div', { class: 'side' }, this.#notice, this.#trail, this.#panel, footer),
    );

    this.#tests.addEventListener('change', () => {
      storage('sessionStorage')?.setItem(TESTS_KEY, String(this.#tests.checked));
      this.#draw();
    });
    let remembering = 0;
    this.#panel.addEventListener('scroll', () => {
      clearTimeout(remembering);
      remembering = window.setTimeout(() => this.#remember(), REMEMBER_MS);
    });
    addEventListener('click', () => this.#remember(), { capture: true });
    addEventListener('hashchange', () => this.show());
  }

  /** Shows what the URL names, as it was last left. */
  async show() {
    const { top, open = {}, depth = this.#depth } = history.state ?? {};
    const panel = this.#panel;
    if (!(await this.#load(open))) return;
    this.#depth = depth;
    const hadFocus = panel.parentElement?.contains(document.activeElement);
    this.#write();
    panel.scrollTop = 0;
    panel.querySelector('.marked')?.scrollIntoView({ block: 'center' });
    panel.scrollTop = top ?? (panel.querySelector('.open .marked') ? panel.scrollTop : 0);
    if (hadFocus) panel.focus();
    await this.#draw();
  }

  /**
   * Fetches the sheet with enough rows for its open lists, and says whether it is there to be shown.
   * @param {Record<string, number>} open
   */
  async #load(open) {
    const turn = ++this.#loads;
    const { hash } = location;
    const { place, line } = wanted();
    const rows = Math.max(FIRST_ROWS_OF_MAIN, ...Object.values(open));
    this.#panel.ariaBusy = 'true';
    try {
      const { sheet, ...facts } = await this.#library.open(place, rows, line);
      if (turn !== this.#loads) return false;
      this.#sheet = sheet;
      this.#open = open;
      this.#shownHash = hash;
      this.#writeFacts(facts);
      return true;
    } catch (error) {
      if (turn === this.#loads) this.#fail(error);
      return false;
    } finally {
      if (turn === this.#loads) this.#panel.ariaBusy = null;
    }
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#sheet = null;
    this.#viewer.hidden = true;
    fill(this.#notice);
    fill(this.#trail, h('a', { href: '#' }, words('Overview', '总览')));
    fill(
      this.#panel,
      h('h2', {}, words('Cannot show this', '无法显示')),
      h('p', { class: 'note warning', role: 'alert' }, messageOf(error)),
      h('button', { class: 'outlined', onclick: () => this.show() }, words('Try again', '重试')),
    );
  }

  /** @param {Facts} facts */
  #writeFacts({ files, problems, notice }) {
    const partial = counted(problems, 'not indexed whole', '个未完整索引', 'not indexed whole');
    fill(this.#facts, dotted(counted(files, 'file', '个文件'), problems > 0 && h('a', { href: linkTo('page=problems') }, partial)));
    fill(this.#notice, notice?.replace(/^\[|\]$/g, ''));
  }

  #write() {
    const sheet = this.#sheet;
    if (!sheet) return;
    this.#viewer.hidden = !hasPicture(sheet);
    fill(this.#trail, trailTo(sheet.subject).map((step) => link(step)));
    this.#trail.lastElementChild?.setAttribute('aria-current', 'page');
    const reading = {
      hasSource: !this.#library.isSnapshot,
      line: wanted().line,
      open: this.#open,
      openList: this.#openList.bind(this),
    };
    fill(this.#panel, panelFor(sheet, reading));
    setTitle(dotted(nameOf(sheet.subject), this.#library.project, NAME));
  }

  /** @param {string} key */
  #section(key) {
    return this.#panel.querySelector(`[data-list="${CSS.escape(key)}"]`);
  }

  /**
   * Shows so many rows of a list, or opens or closes a source.
   * @param {string} key
   * @param {number} rows
   */
  async #openList(key, rows) {
    const shown = this.#section(key)?.querySelectorAll('.row').length ?? 0;
    const open = { ...this.#open, [key]: rows };
    const isShort = this.#sheet?.lists.some((list) => keyOf(list) === key && list.omitted > 0);
    if (isShort && !(await this.#load(open))) return;
    this.#open = open;
    const top = this.#panel.scrollTop;
    this.#write();
    this.#panel.scrollTop = top;
    const next = this.#section(key)?.querySelectorAll('.name, .icon')[shown];
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    this.#remember();
  }

  /** Keeps how the sheet is being read, for Back and for a reload. */
  #remember() {
    if (!this.#sheet || location.hash !== this.#shownHash) return;
    history.replaceState({ top: this.#panel.scrollTop, open: this.#open, depth: this.#depth }, '');
  }

  /** @param {number} depth */
  #setDepth(depth) {
    if (!this.#sheet || !isSymbol(this.#sheet.subject)) return;
    this.#depth = depth;
    this.#remember();
    this.#draw();
  }

  async #draw() {
    const turn = ++this.#drawings;
    const sheet = this.#sheet;
    const viewer = this.#viewer;
    if (!sheet || viewer.hidden) return;
    const depth = this.#depth;
    const frame = { width: viewer.clientWidth, height: viewer.clientHeight, showsTests: this.#tests.checked, depth };
    viewer.ariaBusy = 'true';
    const picture = await pictureOf(sheet, this.#library, frame).catch((error) => toast(messageOf(error), 'error'));
    if (turn !== this.#drawings) return;
    viewer.ariaBusy = null;
    if (!picture) return;
    this.#picture = picture;
    const { subject } = sheet;
    viewer.show(picture, { layout: picture.layout, ...(isSymbol(subject) ? { depth, selected: subject.id } : { depth: 0 }) });
    const colors = new Set([...picture.rows.values()].map((row) => colorOfItem(row.item)));
    const entries = KIND_GROUPS.map(([en, zh], color) => colors.has(color) && legendEntry(color, words(en, zh)));
    const arrows = h('small', {}, words('Each part builds on those to its right', '每个部分依赖其右侧的部分'));
    viewer.setLegend([
      subject.kind === 'page' ? picture.layout === 'layered' && arrows : entries,
      picture.omission && h('small', {}, picture.omission),
    ]);
  }

  /** @param {string} id */
  #openNode(id) {
    const list = this.#picture?.rest?.get(id);
    if (list) this.#section(keyOf(list))?.scrollIntoView();
    else location.hash = linkTo(id);
  }

  /** @param {string} id */
  #describe(id) {
    const row = this.#picture?.rows.get(id);
    if (!row) return words('Tests and others that are listed, but not drawn', '已列出但未绘制的测试及其他项');
    const { item, remark, lines, symbols } = row;
    const size = [lines !== undefined && counted(lines, 'line', '行'), symbols !== undefined && counted(symbols, 'symbol', '个符号')];
    const place = locationOf(item);
    return [
      h('strong', {}, nameOf(item)),
      h('div', { class: 'meta' }, dotted(kindOf(item), ...size)),
      place && place !== item.name && h('p', {}, h('code', {}, place)),
      remark && h('p', {}, remark),
    ];
  }
}
