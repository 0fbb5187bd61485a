// The graph to draw at each level: communities, a community's files, a file's symbols, a symbol's calls.

/** @import { Phrase } from '../shell/preferences.js' */
/** @import { EdgeSpec, GraphSpec, NodeSpec } from '../viewer/scene.js' */
/** @import { CodeModel, Item, Link } from './model.js' */
import { words } from '../shell/preferences.js';
import { CALL, CONTAINS, INHERITS, POSSIBLE_CALL, folderOf, tally } from './model.js';

/**
 * `sizes` holds what the panel lists, in order. `omission` says what is listed but not drawn.
 * @typedef {GraphSpec & {sizes: Map<Item, number>, omission?: Phrase}} Picture
 */

/** Nearly every group touches every other, so each keeps only its strongest ties. */
const TIES_PER_GROUP = 3;
const MAX_CALLS_PER_LAYER = 16;
/** A large project also has hundreds of tiny communities, which would bury the ones that matter. */
const MAX_COMMUNITIES = 60;

export const KIND_GROUPS = /** @type {const} */ ([
  ['Types', '类型', /^(class|struct|interface|trait|enum|type|module)$/],
  ['Functions', '函数', /^(function|macro)$/],
  ['Methods', '方法', /^(method|constructor|property)$/],
  ['Values', '值', /^(variable|constant|variant)$/],
]);

/** @param {Item} item */
export function colorOfItem(item) {
  if (item.kind === 'community') return item.color;
  return item.kind === 'file'
    ? (item.community?.color ?? -1)
    : KIND_GROUPS.findIndex(([, , kinds]) => kinds.test(item.kind));
}

/**
 * @param {Item[]} members
 * @param {(item: Item) => Item | null} groupOf
 * @param {(group: Item) => {label: string, color: number}} look
 * @returns {Picture}
 */
function grouped(members, groupOf, look) {
  const sizes = tally(members, groupOf),
    inside = new Set(members),
    [largest = 1] = sizes.values();
  /** @type {Map<Item | null, Item[]>} */
  const touched = new Map([...sizes.keys()].map((group) => [group, []]));
  for (const { source, target, relation } of members.flatMap((member) => member.outgoing)) {
    if (relation === POSSIBLE_CALL || !inside.has(target) || groupOf(source) === groupOf(target)) continue;
    touched.get(groupOf(source))?.push(target);
  }
  const edges = [...sizes.keys()].flatMap((group) =>
    [...tally(touched.get(group) ?? [], groupOf).keys()]
      .slice(0, TIES_PER_GROUP)
      .map((other) => ({ source: group.id, target: other.id, directed: true })),
  );
  const nodes = [...sizes].map(([group, size]) => ({
    id: group.id,
    ...look(group),
    radius: 3.5 + 22 * Math.sqrt(size / Math.max(largest, 60)),
  }));
  return { nodes, edges, sizes };
}

/**
 * @param {CodeModel} model
 * @returns {Picture}
 */
export function projectPicture(model) {
  const members = model.visible(model.communities.flatMap((group) => group.members));
  const whole = grouped(
    members,
    (item) => item.community,
    ({ name, color }) => ({ label: name, color }),
  );
  if (whole.nodes.length <= MAX_COMMUNITIES) return whole;
  const omission = words(
    `The ${MAX_COMMUNITIES} largest are drawn; the list has all`,
    `仅绘制最大的 ${MAX_COMMUNITIES} 个，列表包含全部`,
  );
  return { ...whole, nodes: whole.nodes.slice(0, MAX_COMMUNITIES), omission };
}

/**
 * @param {CodeModel} model
 * @param {Item} community
 */
export function communityPicture(model, community) {
  const members = model.visible(community.members, community.members);
  const files = [...tally(members, (item) => item.file).keys()];
  const namesakes = Map.groupBy(files, (file) => file.name);
  const folders = [...Map.groupBy(files, folderOf).keys()];
  return grouped(
    members,
    (item) => item.file,
    (file) => ({
      label: namesakes.get(file.name)?.length === 1 ? file.name : file.path.split('/').slice(-2).join('/'),
      color: community.color + folders.indexOf(folderOf(file)),
    }),
  );
}

/**
 * @param {Item} file
 * @returns {Picture}
 */
export function filePicture(file) {
  const symbols = file.members.toSorted((a, b) => a.line - b.line);
  const links = symbols
    .flatMap((symbol) => symbol.outgoing)
    .filter((link) => link.target.file === file && link.relation !== POSSIBLE_CALL);
  return {
    nodes: symbols.map((symbol) => ({
      id: symbol.id,
      label: symbol.name.replace(/.+(\.|::)(?=\w+$)/, ''),
      color: colorOfItem(symbol),
    })),
    edges: distinctEdges(links),
    sizes: new Map(symbols.map((symbol) => [symbol, 1])),
  };
}

/**
 * Callers of callers to the left and callees of callees to the right, five layers each way.
 * @param {CodeModel} model
 * @param {Item} symbol
 * @returns {Picture}
 */
export function callPicture(model, symbol) {
  const reached = new Set([symbol]);
  /** @type {Link[]} */
  const links = [];
  let isCut = false;
  const fronts = { source: [symbol], target: [symbol] };
  for (let layer = 1; layer <= 5; layer++) {
    for (const far of /** @type {const} */ (['source', 'target'])) {
      const onward = fronts[far]
        .flatMap((item) => (far === 'source' ? item.incoming : item.outgoing))
        .filter((link) => link.relation === CALL || (layer === 1 && link.relation === INHERITS))
        .filter(
          (link) =>
            (layer === 1 || !reached.has(link[far])) &&
            (model.showsTests || symbol.isTest || !link[far].isTest),
        );
      const candidates = [...new Set(onward.map((link) => link[far]))].filter((item) => !reached.has(item));
      isCut ||= candidates.length > MAX_CALLS_PER_LAYER;
      fronts[far] = candidates
        .sort((a, b) => b.incoming.length - a.incoming.length)
        .slice(0, MAX_CALLS_PER_LAYER);
      for (const item of fronts[far]) reached.add(item);
      links.push(...onward.filter((link) => reached.has(link[far])));
    }
  }
  /** @type {NodeSpec[]} */
  const nodes = [...reached].map((item) => ({
    id: item.id,
    label: item.name,
    color: colorOfItem(item),
    card: { subtitle: item.file ? `${item.file.name}:${item.line}` : '', rows: [] },
  }));
  const omission = words(
    `At most ${MAX_CALLS_PER_LAYER} are drawn in a layer`,
    `每层最多绘制 ${MAX_CALLS_PER_LAYER} 个`,
  );
  return { nodes, edges: distinctEdges(links), sizes: new Map(), omission: isCut ? omission : undefined };
}

/**
 * One edge for all the sites between two symbols.
 * @param {Link[]} links
 * @returns {EdgeSpec[]}
 */
function distinctEdges(links) {
  const edges = links.map(({ source, target, relation }) => ({
    source: source.id,
    target: target.id,
    directed: relation !== CONTAINS,
    dashed: relation === INHERITS,
  }));
  return [...new Map(edges.map((edge) => [`${edge.source}\n${edge.target}`, edge])).values()];
}
