// The panel beside the picture: what is open, its source, and its lists.

/** @import { Child } from '../shell/dom.js' */
/** @import { Excerpt, Item, List, Note, Sheet } from './sheet.js' */
import { h } from '../shell/dom.js';
import { copy } from '../shell/frame.js';
import { iconButton } from '../shell/icons.js';
import { counted, words } from '../shell/preferences.js';
import { swatch } from '../viewer/controls.js';
import { colorOfItem } from './pictures.js';
import { link, locationOf, rowElement } from './rows.js';
import { OVERVIEW, isSymbol, itemOf, linkTo } from './sheet.js';
import { headingOf, kindOf, nameOf, noteName, noteText } from './wording.js';

/**
 * @typedef {object} Reading How a sheet is being read.
 * @property {boolean} hasSource Whether there is a server, which has source and further rows.
 * @property {number} line The line to mark.
 * @property {Record<string, number>} open How many rows are shown of each list that was opened further.
 * @property {(list: string, rows: number) => void} openList
 */

const FIRST_ROWS = 12;
/** Of a list that is all that its sheet is for. */
export const FIRST_ROWS_OF_MAIN = 200;
const MORE_ROWS = 500;
/** A longer source scrolls in its box until it is opened. */
const SHORT_SOURCE = 12;
/** These say that a list is all there is, and are no warning. */
const CALM_NOTES = ['noMention', 'notSearched', 'overloads', 'unseenQueries', 'bestHits', 'text'];
const QUESTIONS = /** @type {const} */ ([
  ['import cycles', '循环导入'],
  ['unused code', '未使用的代码'],
]);

/**
 * The folders of a path, the outermost first.
 * @param {string} path
 */
function foldersOf(path) {
  return [...path.matchAll(/[^/]+\//g)].map(({ 0: name, index }) => itemOf('folder', path.slice(0, index) + name, name));
}

/**
 * The way from the overview to an item.
 * @param {Item} item
 */
export function trailTo(item) {
  const steps = [itemOf('page', 'overview')];
  const file = itemOf('file', item.path, item.path.replace(/.*\//, ''));
  if (item.kind === 'community') steps.push(itemOf('page', 'communities'));
  if (item.kind === 'folder' && item.path) return [...steps, itemOf('folder', ''), ...foldersOf(item.path).slice(-2)];
  if (locationOf(item)) steps.push(foldersOf(item.path).at(-1) ?? itemOf('folder', ''));
  if (isSymbol(item) && item.path) steps.push(file);
  return item.id === OVERVIEW ? steps : [...steps, item];
}

/**
 * A name that wraps after its dots and slashes.
 * @param {Child} name
 */
function breakable(name) {
  return typeof name === 'string' ? name.split(/(?<=[./])/).map((part) => [part, h('wbr', {})]) : name;
}

/** @param {Item} item */
function heading(item) {
  const title = h('h2', {}, breakable(nameOf(item)));
  if (item.kind === 'page' || item.kind === 'ask') return title;
  const location = locationOf(item);
  const folders = foldersOf(item.path);
  const rest = location.slice(folders.at(-1)?.path.length ?? 0);
  const where = h('code', {}, folders.map((folder) => [link(folder), h('wbr', {})]), rest);
  const button = iconButton('copy', words('Copy location', '复制位置'), () => copy(location));
  return [
    h('div', { class: 'meta' }, swatch(colorOfItem(item)), h('span', {}, kindOf(item))),
    title,
    location && h('div', { class: 'where' }, where, button),
  ];
}

/**
 * @param {Note[]} notes
 * @param {Item} subject
 */
function noteElements(notes, subject) {
  const classOf = (/** @type {Note} */ note) => (CALM_NOTES.includes(noteName(note)) ? 'note' : 'note warning');
  return notes.map((note) => h('p', { class: classOf(note) }, noteText(note, subject)));
}

/**
 * @param {Excerpt} excerpt
 * @param {string} key
 * @param {boolean} isAlone Whether there is nothing below it to keep in sight.
 * @param {Reading} reading
 */
function sourceElement({ title, lines, omitted }, key, isAlone, { line, open, openList }) {
  const rows = lines.map(([number, text]) =>
    h('span', { 'data-line': String(number), class: number === line && 'marked' }, text, '\n'),
  );
  const canOpen = !isAlone && lines.length > SHORT_SOURCE;
  const isOpen = isAlone || open[key] > 0;
  const toggle = iconButton('expand', words('Show all of the source', '显示全部源代码'), () => openList(key, isOpen ? 0 : 1));
  toggle.ariaPressed = String(isOpen);
  const missing = counted(omitted, 'more line is', '行', 'more lines are');
  return h(
    'section',
    { class: isOpen ? 'source open' : 'source', 'data-list': key },
    title && h('h3', {}, title.replace(/:$/, '')),
    canOpen && toggle,
    h('pre', { tabindex: '0', 'aria-label': words('Source', '源代码') }, h('code', {}, rows)),
    omitted > 0 && h('p', { class: 'note' }, words(`${missing.en} not shown.`, `另有 ${missing.zh}未显示。`)),
  );
}

/**
 * The name under which a list stays open.
 * @param {List} list
 */
export function keyOf(list) {
  return [list.kind, list.base?.id, list.title?.replace(/\d+/g, '')].filter(Boolean).join(' ');
}

/**
 * @param {List} list
 * @param {Item} subject
 * @param {number} first How many rows it starts with.
 * @param {Reading} reading
 */
function listElement(list, subject, first, { hasSource, open, openList }) {
  const key = keyOf(list);
  const { title, none } = headingOf(list);
  const total = list.rows.length + list.omitted;
  const rows = list.rows.slice(0, open[key] ?? first);
  const left = (total - rows.length).toLocaleString('en');
  const isUnknown = list.notes.some((note) => ['notSearched', 'searchFailed'].includes(noteName(note)));
  const count = !list.title && list.kind !== 'ways' && !isUnknown && h('small', {}, total.toLocaleString('en'));
  const onclick = () => openList(key, rows.length + MORE_ROWS);
  const more =
    hasSource || rows.length < list.rows.length
      ? h('button', { class: 'more', onclick }, words(`${left} more`, `还有 ${left} 项`))
      : h('p', { class: 'note' }, words(`graph.html leaves out ${left} more. dsh-graphify view lists all.`, `graph.html 未收录其余 ${left} 项，dsh-graphify view 可列出全部。`));
  return h(
    'section',
    { class: `list ${list.kind}`, 'data-list': key },
    h('h2', {}, h('span', {}, title, list.base && [' ', link(list.base)]), count),
    total === 0 && none && h('p', { class: 'note' }, none),
    noteElements(list.notes, subject),
    rows.map((row) => rowElement(row, list, { subject, hasSource })),
    rows.length < total && more,
  );
}

/** Links to the questions about the whole project that only the server can answer. */
function questions() {
  const links = QUESTIONS.map(([en, zh]) => h('a', { href: linkTo(`ask=${en}`) }, words(en, zh)));
  return h('p', { class: 'questions' }, words('Ask for ', '查看'), links[0], words(' or ', '或'), links[1]);
}

/**
 * @param {Sheet} sheet
 * @param {Reading} reading
 * @returns {Child}
 */
export function panelFor({ subject, signature, doc, notes, sources, lists }, reading) {
  const isListing = !isSymbol(subject) && subject.kind !== 'file' && subject.kind !== 'ask';
  const listElements = lists.map((list, at) =>
    listElement(list, subject, isListing && at === 0 ? FIRST_ROWS_OF_MAIN : FIRST_ROWS, reading),
  );
  const sourceElements = sources.map((source, at) => sourceElement(source, `source ${at}`, !lists.length, reading));
  const isQuoted = doc && sources[0]?.lines.slice(0, SHORT_SOURCE).some(([, text]) => text.includes(doc));
  const ways = lists.findIndex((list) => list.kind === 'ways');
  const shortcuts = ways >= 0 && [listElements.splice(ways, 1), reading.hasSource && questions()];
  return [
    heading(subject),
    noteElements(notes, subject),
    shortcuts,
    signature && !sources.length && h('pre', {}, signature),
    doc && !isQuoted && h('p', { class: 'doc' }, doc),
    subject.kind === 'ask' ? [listElements, sourceElements] : [sourceElements, listElements],
  ];
}
