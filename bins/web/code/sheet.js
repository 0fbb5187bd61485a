// Reads the sheets that `bins/src/graphify/view/sheet.rs` writes, and names places in the URL.

/**
 * Anything that can be opened.
 * @typedef {object} Item
 * @property {string} id Its place, as in `symbol=app.py::main`. A label has none.
 * @property {string} name
 * @property {string} kind
 * @property {string} path
 * @property {number} line
 * @property {number} last
 * @property {boolean} isTest
 *
 * @typedef {{item: Item, sites: number[], sitesIn: string} & Partial<Details<Item>>} Row
 * @typedef {{kind: string, title?: string, base?: Item, rows: Row[], omitted: number, notes: Note[]}} List
 * @typedef {{title?: string, lines: [number, string][], omitted: number}} Excerpt
 * @typedef {string | Record<string, any>} Note Its name, or an object with that as the one key.
 *
 * @typedef {object} Sheet
 * @property {Item} subject
 * @property {string} [signature]
 * @property {string} [doc]
 * @property {Note[]} notes
 * @property {Excerpt[]} sources
 * @property {List[]} lists
 * @property {[Item, Item][]} ties
 *
 * What is true of the whole project.
 * @typedef {{files: number, problems: number, notice?: string | null}} Facts
 *
 * Where sheets come from: the server, or graph.html itself.
 * @typedef {object} Library
 * @property {string} project
 * @property {boolean} isSnapshot
 * @property {(place: string, rows: number, line?: number) => Promise<Facts & {sheet: Sheet}>} open
 * @property {(symbols: Item[], side: 'users' | 'used') => Promise<Sheet[]>} neighbours
 */

/**
 * @template Ref
 * @typedef {object} Details
 * @property {string} how
 * @property {string} code
 * @property {string} remark
 * @property {number} depth
 * @property {Ref} via
 * @property {Ref | null} handler
 * @property {number} files
 * @property {number} lines
 * @property {number} symbols
 * @property {number} count
 * @property {number} layer
 * @property {Ref[]} keys
 * @property {Ref[]} uses
 */

/**
 * @typedef {{paths: string[], items: [string, string, number, number, number, number][]}} RawCatalog
 * @typedef {[number, number[], ...Partial<Details<number> & {sitesIn: number}>[]]} RawRow
 * @typedef {[string, RawRow[], {title?: string, base?: number, omitted?: number, notes?: Note[]}]} RawList
 * @typedef {{subject: number, notes?: Note[], sources?: Excerpt[], lists: RawList[], ties?: number[][]}} RawSheet
 */

export const OVERVIEW = 'page=overview';
/** In these lists the subject calls or uses, so the sites are its own lines. In any other they are the row's. */
export const OUTGOING = ['callees', 'possibleCallees', 'tables', 'uses', 'possibleUses', 'imports'];
/** Items of these kinds are named by their paths alone. */
const KINDS_OF_PLACES = ['page', 'folder', 'file', 'community', 'ask'];

/**
 * @param {string} kind
 * @param {string} path
 * @param {string} name
 * @returns {Item}
 */
export function itemOf(kind, path, name = path) {
  const place = KINDS_OF_PLACES.includes(kind) ? `${kind}=${path}` : `symbol=${path}::${name}`;
  return { id: kind === 'label' ? '' : place, name, kind, path, line: 0, last: 0, isTest: false };
}

/** @param {Item} item */
export function isSymbol(item) {
  return item.id.startsWith('symbol=');
}

/**
 * The kind and the name in a place.
 * @param {string} place
 */
export function partsOf(place) {
  const [kind] = place.split('=', 1);
  return { kind, name: place.slice(kind.length + 1) };
}

/**
 * @param {string} place
 * @param {number} line To be marked in its source.
 */
export function linkTo(place, line = 0) {
  if (place === OVERVIEW) return '#';
  const { kind, name } = partsOf(place);
  const written = encodeURIComponent(name.toWellFormed()).replaceAll('%2F', '/').replaceAll('%3A', ':');
  return `#${kind}=${written}${line ? `&line=${line}` : ''}`;
}

/** What the URL names. */
export function wanted() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [first] = query;
  return { place: first?.join('=') ?? OVERVIEW, line: Number(query.get('line')) >>> 0 };
}

export class Catalog {
  #paths;

  /** @param {RawCatalog} raw */
  constructor({ paths, items }) {
    this.#paths = paths;
    this.items = items.map(([name, kind, path, line, last, isTest]) =>
      Object.assign(itemOf(kind, paths[path], name), { line, last, isTest: isTest === 1 }),
    );
  }

  /**
   * @param {RawSheet} raw
   * @returns {Sheet}
   */
  sheet({ subject, notes = [], sources = [], lists, ties = [], ...texts }) {
    const { items } = this;
    return {
      ...texts,
      subject: items[subject],
      notes,
      sources,
      lists: lists.map((list) => this.#list(list, items[subject])),
      ties: ties.map(([from, to]) => [items[from], items[to]]),
    };
  }

  /**
   * @param {RawList} raw
   * @param {Item} subject
   * @returns {List}
   */
  #list([kind, rows, { title, base = -1, omitted = 0, notes = [] }], subject) {
    const user = OUTGOING.includes(kind) ? subject : null;
    return { kind, title, base: this.items[base], rows: rows.map((row) => this.#row(row, user)), omitted, notes };
  }

  /**
   * @param {RawRow} raw
   * @param {Item | null} user Whose lines the sites are, if not the row's.
   * @returns {Row}
   */
  #row([number, sites, ...details], user) {
    const { items } = this;
    const item = items[number];
    /** @type {Partial<Details<number> & {sitesIn: number}>} */
    const { sitesIn = -1, via = -1, handler = -1, keys, uses, ...plain } = Object.assign({}, ...details);
    return {
      ...plain,
      item,
      sites,
      sitesIn: this.#paths[sitesIn] ?? (user ?? item).path,
      via: items[via],
      handler: handler === null ? null : items[handler],
      keys: keys?.map((key) => items[key]),
      uses: uses?.map((used) => items[used]),
    };
  }
}
