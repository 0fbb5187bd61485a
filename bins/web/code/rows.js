// One row of a list: what it names, where that is defined, and the lines at which something happens.

/** @import { Child } from '../shell/dom.js' */
/** @import { Item, List, Row } from './sheet.js' */
import { dotted, h } from '../shell/dom.js';
import { counted, words } from '../shell/preferences.js';
import { swatch } from '../viewer/controls.js';
import { colorOfRow } from './pictures.js';
import { OUTGOING, isSymbol, linkTo } from './sheet.js';
import { briefly, headingOf, kindOf, nameOf } from './wording.js';

const OUTLINES = ['outline', 'members'];

/**
 * As in `src/app.py:12`, which the search box and the command line both take.
 * @param {Item} item
 */
export function locationOf(item) {
  if (isSymbol(item)) return item.line && item.path ? `${item.path}:${item.line}` : item.path;
  return item.kind === 'file' || item.kind === 'folder' ? item.path : '';
}

/** @param {Item} item */
export function link(item, text = nameOf(item)) {
  return item.id ? h('a', { href: linkTo(item.id), title: locationOf(item) || null }, text) : text;
}

/** @param {Child[]} parts */
const listed = (parts) => parts.map((part, at) => [at > 0 && ', ', part]);

/** @param {string} path */
const pathText = (path) => h('span', { title: path }, briefly(path));

/** @param {Item} item */
function definedAt(item) {
  if (!isSymbol(item)) return item.kind === 'file' && item.path !== item.name && pathText(item.path);
  return item.path ? [words('defined at', '定义于'), ' ', pathText(locationOf(item))] : words('outside the project', '项目之外');
}

/**
 * Each line leads to the source that has it, if there is source to show.
 * @param {Row} row
 * @param {Item} holder
 * @param {boolean} hasSource
 */
function lineLinks({ sites, sitesIn }, holder, hasSource) {
  const links = sites.map((line) => {
    const isInside = holder.path === sitesIn && holder.line <= line && line <= holder.last;
    const href = linkTo(isInside ? holder.id : `file=${sitesIn}`, line);
    return hasSource ? h('a', { href }, String(line)) : String(line);
  });
  return listed(links);
}

/**
 * @param {Row} row
 * @param {List} list
 * @param {{subject: Item, hasSource: boolean}} context
 * @returns {Child}
 */
function whereabouts(row, list, { subject, hasSource }) {
  const { item, sites, sitesIn } = row;
  const verb = headingOf(list).site ?? words('at', '位于');
  if (OUTLINES.includes(list.kind)) {
    return dotted(kindOf(item), item.path === subject.path ? words(`line ${item.line}`, `第 ${item.line} 行`) : pathText(locationOf(item)));
  }
  if (sites.length === 0) return definedAt(item);
  if (!OUTGOING.includes(list.kind)) return [verb, ' ', pathText(sitesIn), ':', lineLinks(row, item, hasSource)];
  const file = sitesIn === subject.path ? words(sites.length > 1 ? 'lines ' : 'line ', '行 ') : [pathText(sitesIn), ':'];
  return dotted([verb, ' ', file, lineLinks(row, subject, hasSource)], definedAt(item));
}

/** @param {Row} row */
function sizes({ layer, files, lines, symbols }) {
  return [
    layer !== undefined && words(`layer ${layer}`, `第 ${layer} 层`),
    files !== undefined && counted(files, 'file', '个文件'),
    lines !== undefined && counted(lines, 'line', '行'),
    symbols !== undefined && counted(symbols, 'symbol', '个符号'),
  ].filter(Boolean);
}

/** @param {Item | null} handler */
function handledBy(handler) {
  return handler ? link(handler) : words('no handler in the project was found', '未在项目中找到处理函数');
}

/**
 * @param {Row} row
 * @param {List} list
 * @param {{subject: Item, hasSource: boolean}} context
 */
export function rowElement(row, list, context) {
  const { item, how, via, handler, code, remark, keys, uses, count, depth = 0 } = row;
  const size = sizes(row);
  const facts = [
    handler !== undefined && handledBy(handler),
    how,
    ...(size.length ? size : [whereabouts(row, list, context)]),
    via && [words('via ', '经由 '), link(via)],
    item.isTest && !OUTLINES.includes(list.kind) && words('test', '测试'),
  ].filter(Boolean);
  /** @type {(...content: Child[]) => HTMLElement} */
  const detail = (...content) => h('span', { class: 'detail' }, content);
  const line = context.hasSource && code !== undefined ? row.sites[0] : 0;
  const name = h(item.id ? 'a' : 'span', { class: 'name', href: item.id && linkTo(item.id, line) }, nameOf(item));
  const element = h(
    'div',
    { class: 'row' },
    swatch(colorOfRow(row)),
    h('span', { class: 'head' }, name, count !== undefined && h('small', {}, count.toLocaleString('en'))),
    remark && detail(remark),
    facts.length > 0 && detail(dotted(...facts)),
    code && detail(h('code', {}, code)),
    !!keys?.length && detail(listed(keys.map((key) => link(key)))),
    !!uses?.length && detail(words('uses ', '依赖 '), listed(uses.map((used) => link(used, briefly(used.name, 28))))),
  );
  element.style.marginLeft = `${Math.min(depth, 6) * 16}px`;
  return element;
}
