// The knowledge page. The URL's fragment names the open page, so links, Back and reloads just work.

/** @import { Child } from '../shell/dom.js' */
/** @import { Entry, GraphNode, Status, WikiPage } from './api.js' */
import { Refusal, messageOf } from '../shell/api.js';
import { dotted, fill, h } from '../shell/dom.js';
import { mountPage, rowContent, setTitle, toast } from '../shell/frame.js';
import { counted, words } from '../shell/preferences.js';
import { matcher, searchBox } from '../shell/search.js';
import { legendEntry, swatch } from '../viewer/controls.js';
import { Viewer } from '../viewer/viewer.js';
import { api, complain } from './api.js';
import { NOTE, PAGE_CATEGORIES, categoryColor, categoryName, hrefOf } from './categories.js';
import { composer } from './composer.js';
import { noticeText } from './notices.js';
import { QueueStrip } from './queue.js';
import { Reader } from './reader.js';

const POLL_MS = 1000;
/** Browsers refuse a page that rewrites its history too often. */
const REMEMBER_MS = 100;
const MAX_RESULTS = 30;
/** The most that the server's search gives. */
const MAX_HITS = 20;
const NAME = words('Knowledge graph', '知识图谱');

/** @type {Map<string, GraphNode>} */
let pages = new Map();
/** @type {string | null} That of the vault as it is shown. */
let revision = null;
/** The URL's fragment when the open page was shown. */
let shownHash = '';
/** Refreshes run one after another. */
let refreshing = Promise.resolve();

const wanted = () => new URLSearchParams(location.hash.slice(1));
const go = (/** @type {string} */ path) => void (location.hash = hrefOf(path));

const viewer = new Viewer({
  open: go,
  describeNode(id) {
    const page = pages.get(id);
    if (!page) return null;
    const facts = dotted(categoryName(page.category), counted(page.degree, 'link', '条链接'));
    return [
      h('strong', {}, page.title),
      h('div', { class: 'meta' }, swatch(categoryColor(page.category)), facts),
      page.summary && h('p', {}, page.summary),
    ];
  },
});
const reader = new Reader({
  leave,
  pagePaths: () => [...pages.values()].filter((page) => page.category !== NOTE).map((page) => page.path),
  search(query) {
    const input = /** @type {HTMLInputElement} */ (search.querySelector('input'));
    input.value = query;
    input.focus();
  },
});
const strip = new QueueStrip({
  act,
  async undo(number) {
    const undone = await api.undo(number);
    const open = reader.page;
    toast(words(`Undone: “${undone.title}”`, `已撤销：「${undone.title}」`));
    await refresh();
    if (undone.action === 'delete') go(undone.id);
    else if (open && undone.pages.includes(open.path) && !pages.has(open.path)) await leave(open, hub(undone.pages));
  },
});
const note = composer(async (text, again) => {
  const { title, wikiPath } = await api.save(text, again);
  toast(words(`Saved “${title}”`, `已存入「${title}」`));
  await refresh();
  go(wikiPath);
});
const counts = h('span', {});
const trouble = h('p', { class: 'notice', role: 'alert' });
const vaultPath = h('footer', {});

/** @param {() => Promise<unknown>} change */
async function act(change) {
  await change().catch(complain);
  await refresh();
}

/** The most linked page, among `paths` if any of them still exists. */
function hub(paths = /** @type {(string | null)[]} */ ([])) {
  const near = paths.flatMap((path) => pages.get(path ?? '') ?? []);
  return (near.length ? near : [...pages.values()]).sort((a, b) => b.degree - a.degree)[0]?.path ?? null;
}

/**
 * Goes on from a page that the user has removed or moved: to where it went, or else to a neighbour.
 * @param {WikiPage} page
 * @param {string | null} [next]
 */
async function leave(page, next) {
  await refresh();
  await replace(next ?? hub([...page.links, ...page.backlinks].map((link) => link.path)));
}

/** @param {string | null} path Takes the place of the open page in the browser's history. */
function replace(path) {
  history.replaceState(null, '', path ? hrefOf(path) : '#');
  return openWanted();
}

/**
 * The page that the organizer has made of a draft.
 * @param {string} path
 */
async function heirOf(path) {
  const { queue } = await api.status();
  const job = queue.recent.find((job) => job.status === 'done' && job.pages.some((page) => page.path === path));
  if (!job?.pages.some((page) => page.path === path && page.change === 'removed')) return undefined;
  const kept = job.pages.filter((page) => page.change !== 'removed');
  return (kept.find((page) => page.change !== 'linked') ?? kept[0])?.path;
}

/** Shows the page that the URL names. `isUpdate` if the vault has changed, and not the URL. */
async function openWanted(isUpdate = false) {
  const { hash } = location;
  const path = wanted().get('page') ?? hub();
  const place = history.state?.top ?? wanted().get('heading');
  if (path === null) {
    return reader.showMessage(
      words('Nothing here yet', '还没有内容'),
      words(
        'Save a note, and it becomes the first page of your graph.',
        '存入一条笔记，它就是图谱的第一个页面。',
      ),
    );
  }
  try {
    const page = await api.page(path);
    if (location.hash !== hash) return;
    if (!hash) history.replaceState(null, '', hrefOf(page.path));
    reader.show(page);
    shownHash = location.hash;
    setTitle(dotted(page.title, NAME));
    if (pages.has(page.path)) viewer.select(page.path);
    if (place !== null && !isUpdate) reader.scrollTo(place);
  } catch (error) {
    const isMissing = error instanceof Refusal && error.status === 404;
    const heir = isMissing && (await heirOf(path).catch(() => undefined));
    if (location.hash !== hash) return;
    if (heir) await replace(heir);
    else if (isMissing && isUpdate && reader.page) reader.showGone();
    else reader.showMessage(words('Cannot open this page', '无法打开此页面'), messageOf(error));
  }
}

/** Keeps the place in the browser's history, for Back and for a reload. */
function rememberPlace() {
  if (location.hash === shownHash) history.replaceState({ top: reader.element.scrollTop }, '');
}

async function loadGraph() {
  const { nodes, edges } = await api.graph();
  pages = new Map(nodes.map((node) => [node.path, node]));
  const graph = {
    nodes: nodes.map((node) => ({ id: node.path, label: node.title, color: categoryColor(node.category) })),
    edges,
  };
  const path = wanted().get('page') ?? '';
  if (revision === null) viewer.show(graph, { depth: 2, selected: pages.has(path) ? path : hub() });
  else viewer.update(graph);
}

/** @param {Status} status */
function showStatus(status) {
  const { stats } = status;
  fill(
    counts,
    dotted(
      counted(stats.pages, 'page', '个页面'),
      counted(stats.links, 'link', '条链接'),
      counted(stats.raw, 'source', '份资料'),
    ),
  );
  const present = [...PAGE_CATEGORIES, NOTE].filter((category) => stats[category]);
  viewer.setLegend(
    present.map((category) => legendEntry(categoryColor(category), categoryName(category), stats[category])),
  );
  fill(vaultPath, status.root);
}

function refresh() {
  return (refreshing = refreshing.then(async () => {
    try {
      const status = await api.status();
      if (status.revision !== revision) {
        await loadGraph();
        showStatus(status);
        const isUpdate = revision !== null;
        revision = status.revision;
        await openWanted(isUpdate);
      }
      await strip.show(status);
      fill(trouble);
    } catch (error) {
      const message = messageOf(error);
      if (trouble.textContent !== String(message)) fill(trouble, message);
    }
  }));
}

/**
 * @param {string} text
 * @param {string} query
 * @returns {Child}
 */
function marked(text, query) {
  const terms = query.match(/[\p{L}\p{N}]{2,}|\p{Script=Han}/gu);
  return terms
    ? text
        .split(new RegExp(`(${terms.join('|')})`, 'iu'))
        .map((part, at) => (at % 2 ? h('mark', {}, part) : part))
    : text;
}

const search = searchBox(words('Search all notes', '搜索全部内容'), async (query) => {
  const matches = matcher(query);
  if (!query) {
    viewer.highlight(null);
    return { results: [] };
  }
  // Titles match from the first letter on, which the full-text search does not.
  const named = [...pages.values()].filter((page) => matches(`${page.title} ${page.path} ${page.summary}`));
  const titled = named.filter((page) => matches(page.title)).sort((a, b) => a.title.length - b.title.length);
  const { hits, notices } = await api.search(query).catch((error) => ({ hits: [], notices: [{ failed: messageOf(error) }] }));
  const snippets = new Map(hits.map((hit) => [hit.path, hit.snippet]));
  /** @type {Map<string, Entry>} */
  const found = new Map([...titled.slice(0, 5), ...hits, ...named].map((entry) => [entry.path, entry]));
  viewer.highlight(found.keys());
  const results = [...found.values()].slice(0, MAX_RESULTS).map(({ path, title, category, summary }) => ({
    content: rowContent(
      swatch(categoryColor(category)),
      marked(title, query),
      marked(snippets.get(path) || summary, query),
    ),
    open() {
      go(path);
      reader.element.focus();
    },
  }));
  const isCut = found.size > MAX_RESULTS || hits.length >= MAX_HITS;
  const cut = words('Only the best are shown. Add a word to narrow them.', '仅显示最相关的结果，可加词缩小范围。');
  return { results, remark: (isCut || notices.length > 0) && dotted(...notices.map(noticeText), isCut && cut) };
});

async function poll() {
  if (!document.hidden || revision === null) await refresh();
  setTimeout(poll, POLL_MS);
}

setTitle(NAME);
mountPage(
  { title: NAME, facts: counts, tools: [search, note.opener] },
  viewer,
  h('div', { class: 'side' }, trouble, note.box, reader.element, strip.element, vaultPath),
);
let remembering = 0;
reader.element.addEventListener('scroll', () => {
  clearTimeout(remembering);
  remembering = window.setTimeout(rememberPlace, REMEMBER_MS);
});
addEventListener('click', rememberPlace, { capture: true });
addEventListener('hashchange', () => openWanted());
poll();
