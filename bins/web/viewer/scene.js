// A graph as the layouts and the painter want it: numbered nodes and flat arrays.

/**
 * @typedef {object} Card
 * @property {string} subtitle
 * @property {{text: string, key: boolean}[]} rows
 * @property {number} [textWidth] Longer lines are cut.
 *
 * @typedef {object} NodeSpec
 * @property {string} id
 * @property {string} label
 * @property {number} color An index into the palette; negative for grey.
 * @property {number} [radius] By default it grows with the node's degree.
 * @property {boolean} [hollow]
 * @property {number} [rank] Its layer, rising to the right. If any node lacks one, the edges decide.
 * @property {Card} [card] Draws it as a card instead of a dot.
 *
 * @typedef {object} EdgeSpec
 * @property {string} source
 * @property {string} target
 * @property {string} [label]
 * @property {boolean} [directed]
 * @property {boolean} [dashed]
 *
 * @typedef {{nodes: NodeSpec[], edges: EdgeSpec[]}} GraphSpec
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 */

export class Scene {
  /**
   * Edges to nodes that are not there are dropped.
   * @param {GraphSpec} graph
   */
  constructor({ nodes, edges }) {
    this.nodes = nodes;
    this.count = nodes.length;
    this.index = new Map(nodes.map((node, number) => [node.id, number]));
    this.edges = edges.filter((edge) => this.index.has(edge.source) && this.index.has(edge.target));
    this.from = new Int32Array(this.edges.map((edge) => this.find(edge.source)));
    this.to = new Int32Array(this.edges.map((edge) => this.find(edge.target)));
    /** @type {number[][]} The edges at each node. */
    this.incident = nodes.map(() => []);
    this.from.forEach((source, edge) => {
      this.incident[source].push(edge);
      if (this.to[edge] !== source) this.incident[this.to[edge]].push(edge);
    });
    this.x = new Float32Array(this.count);
    this.y = new Float32Array(this.count);
    this.halfWidth = new Float32Array(nodes.map((node, at) => node.radius ?? radiusOf(this.degree(at))));
    this.halfHeight = this.halfWidth.slice();
    /** @type {Map<number, number[]>} The x and y of the points that an edge passes through. */
    this.routes = new Map();
    /** Whether edges leave and enter cards at their sides. */
    this.layered = false;
    /** The nodes, largest first. */
    this.bySize = [...nodes.keys()].sort((a, b) => this.halfWidth[b] - this.halfWidth[a] || a - b);
  }

  /**
   * A node's number, or -1.
   * @param {string | null} id
   */
  find(id) {
    return id === null ? -1 : (this.index.get(id) ?? -1);
  }

  /** @param {number} node */
  degree(node) {
    return this.incident[node].length;
  }

  /**
   * The other end of an edge.
   * @param {number} edge
   * @param {number} node
   */
  across(edge, node) {
    return this.from[edge] + this.to[edge] - node;
  }

  /** The nodes, most linked first. */
  byDegree() {
    return [...this.nodes.keys()].sort((a, b) => this.degree(b) - this.degree(a) || a - b);
  }

  /**
   * Breadth-first trees from each root that no earlier one reaches. Unreached nodes have layer -1.
   * @param {number[]} roots
   */
  walk(roots, depth = Infinity) {
    const layer = new Int32Array(this.count).fill(-1);
    const parent = layer.slice();
    /** @type {number[]} */
    const order = [];
    for (const root of roots) {
      if (layer[root] >= 0) continue;
      layer[root] = 0;
      for (let at = order.push(root) - 1; at < order.length && layer[order[at]] < depth; at++) {
        const node = order[at];
        for (const edge of this.incident[node]) {
          const next = this.across(edge, node);
          if (layer[next] >= 0) continue;
          layer[next] = layer[node] + 1;
          parent[next] = node;
          order.push(next);
        }
      }
    }
    return { layer, parent, order };
  }

  /**
   * What lies within `depth` links of a node, at the sizes that it has here.
   * @param {number} centre
   * @param {number} depth
   */
  around(centre, depth) {
    const nodes = this.walk([centre], depth).order.map((at) => ({
      ...this.nodes[at],
      radius: this.halfWidth[at],
    }));
    return new Scene({ nodes, edges: this.edges });
  }

  /**
   * @param {Float32Array} x
   * @param {Float32Array} y
   * @returns {Box}
   */
  bounds(x = this.x, y = this.y) {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (let node = 0; node < this.count; node++) {
      box.left = Math.min(box.left, x[node] - this.halfWidth[node]);
      box.right = Math.max(box.right, x[node] + this.halfWidth[node]);
      box.top = Math.min(box.top, y[node] - this.halfHeight[node]);
      box.bottom = Math.max(box.bottom, y[node] + this.halfHeight[node]);
    }
    return this.count ? box : { left: 0, top: 0, right: 0, bottom: 0 };
  }
}

/** @param {number} degree */
export function radiusOf(degree) {
  return Math.min(20.8, 4.8 + 1.5 * Math.sqrt(Math.max(0, degree - 1)));
}
