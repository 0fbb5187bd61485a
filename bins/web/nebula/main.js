// The page for a NebulaGraph result or schema.

/** @import { Child } from '../shell/dom.js' */
/** @import { EdgeSpec, NodeSpec } from '../viewer/scene.js' */
import { dotted, h, pageData } from '../shell/dom.js';
import { mountPage, rowContent, setTitle } from '../shell/frame.js';
import { icon } from '../shell/icons.js';
import { counted, words } from '../shell/preferences.js';
import { matcher, searchBox } from '../shell/search.js';
import { legendEntry, swatch } from '../viewer/controls.js';
import { radiusOf } from '../viewer/scene.js';
import { Viewer } from '../viewer/viewer.js';
import { Panel } from './panel.js';

/**
 * @typedef {object} Details
 * @property {string} id
 * @property {string} label
 * @property {string} type
 * @property {string[]} labels
 * @property {string[]} key
 * @property {{name: string, value?: string}[]} properties
 * @property {number} moreProperties
 * @property {boolean} [shortened] Whether `properties` leaves anything out.
 * @property {{name: string, value?: string}[]} [wholeProperties] Then all of them, if there was room.
 *
 * @typedef {Details & {placeholder: boolean}} Vertex
 *
 * @typedef {object} Payload
 * @property {'data' | 'schema'} kind
 * @property {Vertex[]} nodes
 * @property {(Details & EdgeSpec)[]} edges
 * @property {number} totalNodes
 * @property {number} totalEdges
 * @property {[number, number]} [firstRows] How many rows were looked at, and of how many.
 * @property {boolean} truncated
 * @property {boolean} lite
 */

const MAX_RESULTS = 30;

/** @type {{payload: Payload, caption: string}} */
const { payload, caption } = pageData();
const isSchema = payload.kind === 'schema';
const vertices = new Map(payload.nodes.map((node) => [node.id, node]));
const types = [...new Set(payload.nodes.map((node) => node.type))].filter(Boolean).sort();
const colorOfType = (/** @type {Details} */ { type }) => types.indexOf(type);

/**
 * @param {Details} element
 * @param {Child} subtitle
 * @returns {Child}
 */
function describe({ label, key, properties, moreProperties }, subtitle) {
  const rows = properties.map(({ name, value }) => [
    h('dt', {}, name, key.includes(name) && icon('key')),
    h('dd', {}, value),
  ]);
  return [
    h('strong', {}, label),
    h('div', { class: 'meta' }, subtitle),
    rows.length > 0 && h('dl', {}, rows),
    moreProperties > 0 && h('p', {}, words(`and ${moreProperties} more`, `另有 ${moreProperties} 个属性`)),
  ];
}

/** @type {Map<string, number>} */
const degrees = new Map();
for (const { source, target } of payload.edges)
  for (const end of [source, target]) degrees.set(end, (degrees.get(end) ?? 0) + 1);

/**
 * @param {Vertex} vertex
 * @returns {NodeSpec}
 */
function nodeOf(vertex) {
  const { id, label, labels, key, properties, placeholder } = vertex;
  const rows = properties
    .map(({ name }) => ({ text: name, key: key.includes(name) }))
    .sort((a, b) => +b.key - +a.key);
  const card = isSchema ? { subtitle: labels.map((name) => `:${name}`).join(' '), rows } : undefined;
  const radius = radiusOf(degrees.get(id) ?? 0) + (payload.lite ? 0 : 3);
  return { id, label, color: colorOfType(vertex), hollow: placeholder, radius, card };
}

/** @param {Details & Partial<Vertex & EdgeSpec>} element */
function subtitleOf({ type, labels, placeholder, source, target, directed }) {
  const ends = source && target && [source, target].map((id) => vertices.get(id)?.label);
  return dotted(
    type && `@${type}`,
    labels.length > 0 && `:${labels.join('&')}`,
    placeholder && words('The result holds only its id', '结果中只有它的 id'),
    ends && ends.join(directed ? ' → ' : ' ~ '),
  );
}

/** @param {string} id */
function selectNode(id) {
  const vertex = vertices.get(id);
  viewer.select(id);
  if (vertex) panel.show(vertex, subtitleOf(vertex));
}

function deselect() {
  panel.hide();
  if (!viewer.depth) viewer.select(null);
}

const panel = new Panel(() => {
  deselect();
  viewer.querySelector('canvas')?.focus();
});

/** @type {Viewer} */
const viewer = new Viewer({
  lite: payload.lite,
  sharesWheel: parent !== window,
  open: selectNode,
  openEdge(spec) {
    const edge = /** @type {Details & EdgeSpec} */ (spec);
    deselect();
    panel.show(edge, subtitleOf(edge));
  },
  dismiss: deselect,
  describeNode(id) {
    const vertex = vertices.get(id);
    return vertex && describe(vertex, subtitleOf(vertex));
  },
  describeEdge(spec) {
    const edge = /** @type {Details & EdgeSpec} */ (spec);
    return describe(edge, subtitleOf(edge));
  },
});

const search = searchBox(words('Search nodes', '搜索节点'), async (query) => {
  const matches = matcher(query);
  const values = (/** @type {Vertex} */ node) =>
    (node.wholeProperties ?? node.properties).map(({ name, value }) => (isSchema ? name : value));
  const found = payload.nodes.filter((node) =>
    matches([node.label, node.type, ...node.labels, ...values(node)].join(' ')),
  );
  viewer.highlight(query ? found.map((node) => node.id) : null);
  const results = found.slice(0, query ? MAX_RESULTS : 0).map((node) => ({
    content: rowContent(swatch(colorOfType(node)), node.label, dotted(node.type, values(node).join(', ').slice(0, 300))),
    open() {
      selectNode(node.id);
      panel.element.focus();
    },
  }));
  const cut = words(`The first ${MAX_RESULTS} of ${found.length} are listed.`, `仅列出 ${found.length} 个中的前 ${MAX_RESULTS} 个。`);
  return { results, remark: found.length > MAX_RESULTS && cut };
});

/** @returns {Child} */
function truncation() {
  const { nodes, edges, totalNodes, totalEdges, firstRows } = payload;
  const isCapped = nodes.length < totalNodes || edges.length < totalEdges;
  return [
    firstRows &&
      words(
        `Only the first ${firstRows[0]} of ${firstRows[1]} rows were read. `,
        `只读取了 ${firstRows[1]} 行中的前 ${firstRows[0]} 行。`,
      ),
    isCapped &&
      words(
        `Showing ${nodes.length} of ${totalNodes} nodes and ${edges.length} of ${totalEdges} edges. `,
        `仅显示 ${totalNodes} 个节点中的 ${nodes.length} 个、${totalEdges} 条边中的 ${edges.length} 条。`,
      ),
    words('Narrow the query to see the rest.', '缩小查询范围可查看其余部分。'),
  ];
}

const heading = isSchema ? words('Schema', '图模式') : words('Result', '查询结果');
const facts = dotted(
  isSchema
    ? counted(payload.nodes.length, 'node type', '种节点')
    : counted(payload.nodes.length, 'node', '个节点'),
  isSchema
    ? counted(payload.edges.length, 'edge type', '种边')
    : counted(payload.edges.length, 'edge', '条边'),
  payload.lite && words('lite mode', '精简模式'),
  caption && h('code', { title: caption }, caption),
);
setTitle(dotted(heading, 'NebulaGraph'));
mountPage({ title: heading, facts, tools: search }, viewer, panel.element);
viewer.parentElement?.before(h('p', { class: 'notice' }, payload.truncated && truncation()));
viewer.show(
  { nodes: payload.nodes.map(nodeOf), edges: payload.edges },
  { layout: isSchema ? 'layered' : 'force' },
);
if (!isSchema) {
  viewer.setLegend(
    types.map((type, color) =>
      legendEntry(color, type, payload.nodes.filter((node) => node.type === type).length),
    ),
  );
}
