// Draws a sheet: a symbol between what leads to it and what it leads to, or else the rows of its first list.

/** @import { Phrase } from '../shell/preferences.js' */
/** @import { Layout } from '../viewer/motion.js' */
/** @import { EdgeSpec, GraphSpec, NodeSpec } from '../viewer/scene.js' */
/** @import { Item, Library, List, Row, Sheet } from './sheet.js' */
import { words } from '../shell/preferences.js';
import { clearHeight } from '../viewer/camera.js';
import { gapBetweenCards } from '../viewer/motion.js';
import { isSymbol } from './sheet.js';
import { briefly } from './wording.js';

/**
 * `omission` says what is listed but not drawn. `rest` has the list that each card for such rows stands for.
 * @typedef {GraphSpec & {layout: Layout, rows: Map<string, Row>, rest?: Map<string, List>, omission?: Phrase}} Picture
 * @typedef {{width: number, height: number, showsTests: boolean, depth: number}} Frame
 */

/** Cards open no smaller than this, at which their names are 11 pixels high. */
export const LEAST_ZOOM = 0.85;
const MAX_PER_LAYER = 16;
const MAX_LAYERS = 5;
/** A large project has hundreds of tiny communities, which would bury the ones that matter. */
const MAX_COMMUNITIES = 60;
/** What a card takes of its layer's height, with one line and with two. */
const CARD_HEIGHTS = [36, 64];
const CARD_PADDING = 24;
const TEXT_WIDTHS = { least: 160, most: 260 };
const LETTER_WIDTH = 7.8;

/** The lists that are drawn on each side of a symbol, each with whether its arrows are dashed. */
const SIDES = /** @type {const} */ ({
  users: new Map(Object.entries({ callers: false, requests: false, writers: false, readers: false, dispatch: true, subtypes: true, references: true })),
  used: new Map(Object.entries({ callees: false, tables: false, overrides: true, supertypes: true })),
});
const DRAWN_LISTS = ['parts', 'contents', 'files', 'communities', 'outline'];

export const KIND_GROUPS = /** @type {const} */ ([
  ['Types', '类型', /^(class|struct|interface|trait|enum|type|module|component)$/],
  ['Functions', '函数', /^(function|macro)$/],
  ['Methods', '方法', /^(method|constructor|property)$/],
  ['Values', '值', /^(variable|constant|variant|field|resource)$/],
  ['Routes', '路由', /^route$/],
  ['Files', '文件', /^file$/],
  ['Data', '数据', /^(table|statement)$/],
  ['Groups', '分组', /^(folder|community)$/],
]);

/** @param {Item} item */
export function colorOfItem(item) {
  return KIND_GROUPS.findIndex(([, , kinds]) => kinds.test(item.kind));
}

/**
 * Parts are coloured by their layers, and each community has a colour of its own.
 * @param {Row} row
 */
export function colorOfRow({ item, layer }) {
  return item.kind === 'community' ? Number(item.path) : (layer ?? colorOfItem(item));
}

/** @param {Sheet} sheet */
export function hasPicture({ subject, lists: [first] }) {
  if (!first || first.kind === 'namesakes') return false;
  return isSymbol(subject) || (DRAWN_LISTS.includes(first.kind) && first.rows.length > 0);
}

/**
 * @param {Sheet} sheet
 * @param {Library} library
 * @param {Frame} frame
 * @returns {Promise<Picture>}
 */
export async function pictureOf(sheet, library, frame) {
  return isSymbol(sheet.subject) ? callPicture(sheet, library, frame) : listPicture(sheet, frame);
}

/**
 * @param {Sheet} sheet
 * @param {Frame} frame
 * @returns {Picture}
 */
function listPicture({ lists: [list], ties }, { showsTests }) {
  const product = list.rows.filter((row) => !row.item.isTest);
  const visible = showsTests || !product.length ? list.rows : product;
  const drawn = list.kind === 'communities' ? visible.slice(0, MAX_COMMUNITIES) : visible;
  const rows = new Map(drawn.map((row) => [row.item.id, row]));
  const sizeOf = (/** @type {Row} */ row) => row.lines ?? row.symbols;
  const largest = Math.max(60, ...drawn.map((row) => sizeOf(row) ?? 0));
  const items = [...rows.values()].map((row) => row.item);
  const labels = list.kind === 'parts' ? partLabels(items) : shortLabels(items);
  const nodes = [...rows.values()].map((row, at) => {
    const size = sizeOf(row);
    const radius = size === undefined ? undefined : 3.5 + 20 * Math.sqrt(size / largest);
    const rank = row.layer === undefined ? undefined : -row.layer;
    return { id: row.item.id, label: labels[at], color: colorOfRow(row), radius, rank };
  });
  const edges = ties.map(([from, to]) => ({ source: from.id, target: to.id, directed: true }));
  const isCut = drawn.length < visible.length || list.omitted > 0;
  const omission = words(`The first ${drawn.length} are drawn`, `仅绘制前 ${drawn.length} 个`);
  const layout = list.kind === 'parts' ? 'layered' : 'force';
  return { nodes, edges, rows, layout, omission: isCut ? omission : undefined };
}

/**
 * Each path without the folders that all are in.
 * @param {Item[]} parts
 */
function partLabels(parts) {
  let shared = parts[0].path.replace(/[^/]*$/, '');
  while (!parts.every((part) => part.path.startsWith(shared))) shared = shared.replace(/[^/]*\/$/, '');
  return parts.map((part) => briefly(part.path.slice(shared.length), 20) || './');
}

/**
 * The last part of each name, or the last two where that is not enough to tell them apart.
 * @param {Item[]} items
 */
function shortLabels(items) {
  /** @type {(item: Item, count: number) => string} */
  const ending = (item, count) => {
    if (item.kind === 'community') return item.name;
    if (isSymbol(item)) return count > 1 ? item.name : item.name.replace(/.+\.(?=[\w$]+$)/, '');
    return item.path.split(/(?<=\/)/).slice(-count).join('') || './';
  };
  const namesakes = Map.groupBy(items, (item) => ending(item, 1));
  return items.map((item) => ending(item, namesakes.get(ending(item, 1))?.length === 1 ? 1 : 2));
}

/**
 * @param {Sheet} sheet
 * @param {Library} library
 * @param {Frame} frame
 * @returns {Promise<Picture>}
 */
async function callPicture(sheet, library, frame) {
  const { subject } = sheet;
  const height = clearHeight(frame.height) / LEAST_ZOOM;
  const perLayer = Math.max(4, Math.min(MAX_PER_LAYER, Math.floor(height / CARD_HEIGHTS[0]) - 1));
  const layers = new Layers(subject, perLayer, frame.showsTests || subject.isTest);
  const fronts = { users: [sheet], used: [sheet] };
  const depth = frame.depth || MAX_LAYERS;
  for (let layer = 1; layer <= depth; layer++) {
    const grow = async (/** @type {'users' | 'used'} */ side) => {
      const added = layers.add(fronts[side], side, layer).filter(isSymbol);
      fronts[side] = layer < depth && added.length ? await library.neighbours(added, side) : [];
    };
    await Promise.all([grow('users'), grow('used')]);
  }

  const columns = [...Map.groupBy(layers.cards.values(), (card) => card.rank).values()];
  const hasSubtitles = columns.every((column) => column.length * CARD_HEIGHTS[1] <= height);
  const room = (frame.width * 0.94) / LEAST_ZOOM - (columns.length - 1) * gapBetweenCards(frame.width);
  const share = (/** @type {number} */ cards) => (room - CARD_PADDING) / cards - CARD_PADDING;
  // On a phone, the subject is only a dot. Its name is in the heading just below.
  const isTight = frame.depth === 1 && share(columns.length) < TEXT_WIDTHS.least;
  const fair = isTight ? share(columns.length - 1) : Math.max(TEXT_WIDTHS.least, share(columns.length));
  const textWidth = Math.min(TEXT_WIDTHS.most, fair);
  /** @type {NodeSpec[]} */
  const nodes = [...layers.cards].map(([id, { item, label, rank }]) => {
    const color = item ? colorOfItem(item) : -1;
    if (isTight && rank === 0) return { id, label: '', color, rank, radius: 8 };
    const [title, subtitle] = item ? cardLines(item, textWidth, hasSubtitles) : [label, ''];
    return { id, label: title, color, rank, card: { subtitle, rows: [], textWidth } };
  });
  const omission = words(`At most ${perLayer} are drawn in a layer`, `每层最多绘制 ${perLayer} 个`);
  const { rows, rest, edges, isCut } = layers;
  return { nodes, edges: [...edges.values()], rows, rest, layout: 'layered', omission: isCut ? omission : undefined };
}

/**
 * A card's title and subtitle. Of a name that is too long, the end says more than the start.
 * @param {Item} item
 * @param {number} width
 * @param {boolean} hasSubtitle
 */
function cardLines({ name, kind, path, line }, width, hasSubtitle) {
  const letters = Math.floor(width / LETTER_WIDTH);
  const place = hasSubtitle && path && kind !== 'file' ? `${path.replace(/.*\//, '')}:${line}` : '';
  const [, owner, own] = name.match(/^(.+)[.#]([\w$]+)$/) ?? [];
  if (name.length <= letters || !own || kind === 'route' || kind === 'file') return [name, place];
  if (hasSubtitle) return [own, owner];
  const kept = letters - own.length - 1;
  return [kept < 4 ? own : `${owner.slice(0, kept)}…${own}`, ''];
}

/** The cards around a symbol, as they grow outwards. */
class Layers {
  /** @type {Map<string, {item?: Item, label: string, rank: number}>} */
  cards = new Map();
  /** @type {Map<string, Row>} */
  rows = new Map();
  /** @type {Map<string, List>} */
  rest = new Map();
  /** @type {Map<string, EdgeSpec>} One for all the sites between two symbols. */
  edges = new Map();
  isCut = false;

  /**
   * @param {Item} subject
   * @param {number} perLayer
   * @param {boolean} showsTests
   */
  constructor(subject, perLayer, showsTests) {
    this.perLayer = perLayer;
    this.showsTests = showsTests;
    this.cards.set(subject.id, { item: subject, label: subject.name, rank: 0 });
    this.rows.set(subject.id, { item: subject, sites: [], sitesIn: subject.path });
  }

  /**
   * Adds a layer from the sheets of the one before, and returns what is new in it.
   * @param {Sheet[]} sheets
   * @param {'users' | 'used'} side
   * @param {number} layer
   */
  add(sheets, side, layer) {
    const rank = side === 'users' ? -layer : layer;
    const lists = sheets.flatMap(({ subject, lists }) =>
      lists.filter((list) => SIDES[side].has(list.kind)).map((list) => ({ near: subject, list })),
    );
    /** @type {Item[]} */
    const added = [];
    /** @type {Map<string, List>} */
    const undrawn = new Map();
    for (const { near, list } of lists) {
      for (const row of list.rows) {
        const { item } = row;
        if (row.via || !item.id) continue;
        const isNew = !this.cards.has(item.id);
        const isHidden = item.isTest && !this.showsTests;
        if (isNew && (isHidden || added.length === this.perLayer)) {
          this.isCut ||= !isHidden && layer > 1;
          undrawn.set(item.id, list);
        } else if (isNew) {
          added.push(item);
          this.cards.set(item.id, { item, label: item.name, rank });
          this.rows.set(item.id, row);
        }
        if (layer === 1 || this.cards.get(item.id)?.rank === rank) this.#join(near.id, item.id, side, SIDES[side].get(list.kind));
      }
    }
    // What the first layer leaves out gets one card, so that a symbol with only tests for callers does not look unused.
    const count = lists.reduce((sum, { list }) => sum + list.omitted, undrawn.size);
    if (layer === 1 && count > 0) {
      const [list = lists[0].list] = undrawn.values();
      this.cards.set(side, { label: `+ ${count.toLocaleString('en')}`, rank });
      this.rest.set(side, list);
      this.#join(lists[0].near.id, side, side, true);
    }
    return added;
  }

  /**
   * @param {string} near
   * @param {string} far
   * @param {'users' | 'used'} side
   * @param {boolean} [dashed]
   */
  #join(near, far, side, dashed) {
    const [source, target] = side === 'users' ? [far, near] : [near, far];
    const key = `${source}\n${target}`;
    if (!this.edges.has(key)) this.edges.set(key, { source, target, directed: true, dashed });
  }
}
