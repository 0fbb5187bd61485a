// The code graph as the binary wrote it, linked up for browsing.

/**
 * @typedef {object} CodeData
 * @property {string} project
 * @property {boolean} isSnapshot Whether this is graph.html, which updates leave as it is.
 * @property {string | null} notice Why the graph may be stale.
 * @property {Record<string, string>} files
 * @property {Record<string, string | null>} communities
 * @property {[string, string, number | null, number, number | null, number, string, string][]} nodes
 * @property {[number, number, number, number][]} edges
 *
 * Anything that can be opened. Its id is its place in the URL.
 * @typedef {object} Item
 * @property {string} id
 * @property {string} name
 * @property {string} kind `community`, `file`, or a kind of symbol.
 * @property {boolean} isTest
 * @property {Item | null} file
 * @property {Item | null} community
 * @property {Item[]} members The symbols of a file or community.
 * @property {string} path For a community, the folder that holds most of it.
 * @property {number} line
 * @property {string} signature
 * @property {string} doc
 * @property {number} color
 * @property {Link[]} outgoing
 * @property {Link[]} incoming
 *
 * @typedef {{source: Item, target: Item, relation: number, line: number}} Link
 */

export const CALL = 0;
export const POSSIBLE_CALL = 1;
export const INHERITS = 2;
export const CONTAINS = 3;
export const USES = 4;

export class CodeModel {
  /** @type {Map<string, Item>} */
  items = new Map();
  /** Whether test code is part of the pictures. Lists of callers always have it. */
  showsTests = true;

  /** @param {CodeData} data */
  constructor(data) {
    const files = new Map(
      Object.entries(data.files).map(([number, path]) => [
        +number,
        this.#add(`file=${path}`, path.replace(/.*\//, ''), 'file', path),
      ]),
    );
    const groups = new Map(
      Object.entries(data.communities).map(([number, name]) => [
        +number,
        this.#add(`community=${number}`, name ?? `#${number}`, 'community', ''),
      ]),
    );
    const ungrouped = this.#add('community=none', '—', 'community', '');
    const nodes = data.nodes.map(
      ([name, kind, fileNumber, line, communityNumber, isTest, signature, doc]) => {
        const file = files.get(fileNumber ?? -1) ?? null,
          path = file?.path ?? '';
        const community = groups.get(communityNumber ?? -1) ?? ungrouped;
        // By name, so that a link still works after an edit has moved the lines.
        let id = `symbol=${path}::${name}`;
        while (kind !== 'file' && this.items.has(id)) id += `:${line}`;
        const item = kind === 'file' && file ? file : this.#add(id, name, kind, path);
        Object.assign(item, { file, community, line, signature, doc, isTest: isTest === 1 });
        // Graphify makes a node of each docstring, which its symbol shows anyway.
        if (!file || kind === 'rationale') return item;
        community.members.push(item);
        if (file !== item) file.members.push(item);
        return item;
      },
    );
    this.links = data.edges.map(([from, to, relation, line]) => {
      const link = { source: nodes[from], target: nodes[to], relation, line };
      link.source.outgoing.push(link);
      link.target.incoming.push(link);
      return link;
    });
    for (const file of files.values()) {
      file.file = file;
      [file.community = file.community] = tally(file.members, (item) => item.community).keys();
    }
    this.files = [...files.values()];
    this.symbolCount = this.files.reduce((sum, file) => sum + file.members.length, 0);
    this.communities = [...groups.values(), ungrouped].filter((group) => group.members.length);
    this.hasTests = nodes.some((item) => item.isTest);
    this.showsTests = nodes.every((item) => item.isTest || !item.file);
    const weight = new Map(this.communities.map((group) => [group, this.visible(group.members).length]));
    this.communities.sort((a, b) => (weight.get(b) ?? 0) - (weight.get(a) ?? 0));
    this.communities.forEach((group, rank) => {
      group.color = rank;
      [group.path] = tally(this.visible(group.members, group.members), folderOf).keys();
    });
  }

  /**
   * @param {string} id
   * @param {string} name
   * @param {string} kind
   * @param {string} path
   */
  #add(id, name, kind, path) {
    /** @type {Item} */
    const item = {
      id,
      name,
      kind,
      path,
      isTest: false,
      file: null,
      community: null,
      members: [],
      line: 0,
      signature: '',
      doc: '',
      color: -1,
      outgoing: [],
      incoming: [],
    };
    this.items.set(id, item);
    return item;
  }

  /**
   * Without test code if that is hidden, unless nothing else is there.
   * @param {Item[]} items
   */
  visible(items, orElse = /** @type {Item[]} */ ([])) {
    const kept = this.showsTests ? items : items.filter((item) => !item.isTest);
    return kept.length ? kept : orElse;
  }
}

/**
 * How many of the items fall into each group, most first.
 * @template Group
 * @param {Item[]} items
 * @param {(item: Item) => Group | null} groupOf
 */
export function tally(items, groupOf) {
  /** @type {Map<Group, number>} */
  const counts = new Map();
  for (const item of items) {
    const group = groupOf(item);
    if (group !== null) counts.set(group, (counts.get(group) ?? 0) + 1);
  }
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

/** @param {Item} item */
export function folderOf({ path }) {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/**
 * As in `src/app.py:12`.
 * @param {Item} item
 */
export function placeOf(item, line = item.line) {
  return line && item.path ? `${item.path}:${line}` : item.path;
}

/** @param {Item} item */
export function linkTo(item) {
  return `#${encodeURI(item.id.toWellFormed())}`;
}
