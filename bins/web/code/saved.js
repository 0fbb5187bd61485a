// Starts graph.html, which has its sheets inside. With no server to ask, its search only filters their names.

/** @import { Facts, Item, List, Note, RawCatalog, RawSheet, Sheet } from './sheet.js' */
import { pageData } from '../shell/dom.js';
import { matcher } from '../shell/search.js';
import { start } from './page.js';
import { Catalog, OUTGOING, isSymbol, itemOf, partsOf } from './sheet.js';

/** @type {Facts & {project: string, isWhole: boolean, catalog: RawCatalog, sheets: RawSheet[]}} */
const { project, files, problems, isWhole, ...raw } = pageData();
const catalog = new Catalog(raw.catalog);
const sheets = new Map(raw.sheets.map((sheet) => [catalog.items[sheet.subject].id, sheet]));
const items = new Map(catalog.items.toReversed().map((item) => [item.id, item]));
const searched = [...items.values()].filter((item) => isSymbol(item) || item.kind === 'file').reverse();

/** @type {(subject: Item, note: Note, lists?: List[]) => Sheet} */
const plainSheet = (subject, note, lists = []) => ({ subject, notes: [note], sources: [], lists, ties: [] });

/**
 * A sheet without mentions would read as if there were none.
 * @param {Sheet} sheet
 */
function withUnknownMentions(sheet) {
  const { subject, lists } = sheet;
  if (!isSymbol(subject) && subject.kind !== 'file') return sheet;
  const outgoing = lists.findIndex((list) => OUTGOING.includes(list.kind));
  const mentions = { kind: 'mentions', rows: [], omitted: 0, notes: ['notSearched'] };
  if (lists.length) lists.splice(outgoing < 0 ? lists.length : outgoing, 0, mentions);
  return sheet;
}

/** @param {string} place */
function sheetOf(place) {
  const found = sheets.get(place);
  if (found) return withUnknownMentions(catalog.sheet(found));
  const { kind, name } = partsOf(place);
  if (kind === 'ask') return search(name);
  const known = items.get(place);
  if (known) return plainSheet(known, 'leftOut');
  const [path, ...rest] = kind === 'symbol' ? name.split('::') : [name];
  return plainSheet(itemOf(kind, path, rest.join('::') || path), isWhole ? 'gone' : 'goneOrLeftOut');
}

/** @type {(whole: string, end: string) => boolean} */
const endsIn = (whole, end) => whole.endsWith(end) && /^$|[./]$/.test(whole.slice(0, -end.length));

/**
 * What `name`, `path`, `path::name` or `path:line` spells out.
 * @param {string} query
 */
function named(query) {
  const [, path, name, line] = query.match(/^(?:\.\/)?(.+?)(?:::(.+)|:L?(\d+))$/) ?? [];
  if (!path) return searched.filter((item) => endsIn(item.kind === 'file' ? item.path : item.name, query));
  const inFile = searched.filter((item) => endsIn(item.path, path) || endsIn(path, item.path));
  if (name) return inFile.filter((item) => endsIn(item.name, name));
  const around = inFile.filter((item) => item.kind === 'file' || (item.line <= +line && +line <= item.last));
  return around.sort((a, b) => b.line - a.line || +isSymbol(b) - +isSymbol(a)).slice(0, 1);
}

/** @param {string} query */
function search(query) {
  const exact = new Set(named(query));
  const matches = matcher(query);
  const isSimilar = (/** @type {Item} */ item) => matches(item.kind === 'file' ? item.path : item.name);
  const similar = searched.filter((item) => !exact.has(item) && isSimilar(item));
  similar.sort((a, b) => a.name.length - b.name.length);
  const lists = Object.entries({ named: [...exact], similar }).map(([kind, found]) => {
    found.sort((a, b) => +a.isTest - +b.isTest);
    const rows = found.map((item) => ({ item, sites: [], sitesIn: item.path }));
    return { kind, rows, omitted: 0, notes: [] };
  });
  const filled = lists.filter((list) => list.rows.length);
  return plainSheet(itemOf('ask', query), isWhole ? 'namesOnly' : 'someNamesOnly', filled);
}

start({
  project,
  isSnapshot: true,
  open: async (place) => ({ files, problems, sheet: sheetOf(place) }),
  neighbours: async (symbols) => symbols.map((item) => sheetOf(item.id)),
});
