// The layered layout, left to right, after Sugiyama: rank the nodes, order each layer, then straighten.

/** @import { NodeSpec, Scene } from './scene.js' */

/**
 * A node, or the point at which a long edge crosses a layer.
 * @typedef {{half: number, y: number, before: Slot[], after: Slot[]}} Slot
 */

const SWEEPS = 6;
/** With more crossings of layers than this, long edges go straight and not around nodes. */
const MAX_WAYPOINTS = 1500;

/**
 * @param {Scene} scene
 * @param {{root: number, gap: number, aspect: number}} options `root` leads an undirected graph; or -1.
 */
export function layOutLayers(scene, { root, gap, aspect }) {
  const { from, to } = scene;
  const walk = scene.walk(root < 0 ? scene.byDegree() : [root, ...scene.byDegree()]);
  const isDirected = scene.edges.some((edge) => edge.directed);
  const rank = givenRanks(scene) ?? (isDirected ? ranksAlongEdges(scene) : walk.layer);
  /** @type {Slot[][]} */
  const layers = [];
  /** @type {(layer: number, half: number) => Slot} */
  const addSlot = (layer, half) => {
    const slot = { half, y: 0, before: [], after: [] };
    (layers[layer] ??= []).push(slot);
    return slot;
  };
  /** @type {Slot[]} */
  const slots = [];
  for (const node of walk.order) {
    const loops = scene.incident[node].filter((edge) => from[edge] === to[edge]).length;
    slots[node] = addSlot(rank[node], scene.halfHeight[node] + paddingOf(scene.nodes[node]) + (loops && 24 + loops * 24));
  }

  const crossings = from.reduce(
    (sum, a, edge) => sum + Math.max(0, Math.abs(rank[a] - rank[to[edge]]) - 1),
    0,
  );
  const chains = scene.edges.map((_, edge) => {
    const [a, b] = [from[edge], to[edge]].sort((one, other) => rank[one] - rank[other]);
    if (rank[a] === rank[b]) return [];
    const length = crossings > MAX_WAYPOINTS ? 0 : rank[b] - rank[a] - 1;
    const waypoints = Array.from({ length }, (_, step) => addSlot(rank[a] + 1 + step, 12));
    [...waypoints, slots[b]].reduce((last, next) => {
      last.after.push(next);
      next.before.push(last);
      return next;
    }, slots[a]);
    return waypoints;
  });

  layers.forEach((layer) =>
    stack(
      layer,
      layer.map(() => 0),
    ),
  );
  for (let sweep = 0; sweep < 2 * SWEEPS; sweep++) {
    const forwards = sweep % 2 === 0;
    for (const layer of forwards ? layers : layers.toReversed()) {
      if (layer) alignLayer(layer, sweep >= SWEEPS ? null : forwards ? 'before' : 'after');
    }
  }

  const halves = new Float32Array(layers.length);
  rank.forEach((layer, node) => (halves[layer] = Math.max(halves[layer], scene.halfWidth[node])));
  // Tall layers are set further apart, or their edges would run side by side.
  const tallest = layers.reduce((most, layer) => Math.max(most, layer[layer.length - 1].y - layer[0].y), 0);
  const spread = Math.max(gap, (tallest * aspect * 0.6) / layers.length - 2 * halves[0]);
  let right = 0;
  const centres = halves
    .map((half) => (right += spread + 2 * half) - half)
    .map((x) => x - (right + spread) / 2);

  /** @type {Map<number, number[]>} */
  const routes = new Map();
  chains.forEach((waypoints, edge) => {
    const start = Math.min(rank[from[edge]], rank[to[edge]]) + 1;
    const points = waypoints.flatMap(({ y }, step) =>
      [-1, 1].map((side) => [centres[start + step] + side * halves[start + step], y]),
    );
    if (points.length)
      routes.set(edge, (rank[from[edge]] < rank[to[edge]] ? points : points.reverse()).flat());
  });
  /** @type {(layer: number, node: number) => number} Cards line up towards rank 0, so no edge runs behind one. */
  const shift = (layer, node) => {
    const { card, rank: given = 0 } = scene.nodes[node];
    return card ? -Math.sign(given) * (halves[layer] - scene.halfWidth[node]) : 0;
  };
  return {
    x: Float32Array.from(rank, (layer, node) => centres[layer] + shift(layer, node)),
    y: Float32Array.from(slots, (slot) => slot.y),
    routes,
  };
}

/**
 * The room above and below a node. A card of one line is what a crowded layer is made of.
 * @param {NodeSpec} node
 */
function paddingOf({ card, rank }) {
  // Dots that come with their layers are few, so each has room for its label.
  if (!card) return rank === undefined ? 13 : 32;
  return card.subtitle || card.rows.length ? 9 : 2;
}

/**
 * The ranks that the nodes came with, without gaps.
 * @param {Scene} scene
 */
function givenRanks({ nodes }) {
  if (nodes.some((node) => node.rank === undefined)) return null;
  const ranks = [...new Set(nodes.map((node) => node.rank ?? 0))].sort((a, b) => a - b);
  return Int32Array.from(nodes, (node) => ranks.indexOf(node.rank ?? 0));
}

/**
 * Ranks in which edges point right, but for those that close a cycle.
 * @param {Scene} scene
 */
function ranksAlongEdges(scene) {
  const { incident } = scene;
  const order = forwardOrder(scene);
  const place = new Int32Array(scene.count);
  order.forEach((node, at) => (place[node] = at));
  const later = (/** @type {number} */ node) =>
    incident[node].map((edge) => scene.across(edge, node)).filter((next) => place[next] > place[node]);
  const rank = new Int32Array(scene.count);
  for (const node of order) {
    for (const next of later(node)) rank[next] = Math.max(rank[next], rank[node] + 1);
  }
  // A node moves right, up to its nearest successor, unless that lengthens more edges than it shortens.
  for (const node of order.toReversed()) {
    const ahead = later(node);
    if (ahead.length && 2 * ahead.length >= incident[node].length) {
      rank[node] = ahead.reduce((least, next) => Math.min(least, rank[next]), Infinity) - 1;
    }
  }
  return rank;
}

/**
 * An order in which few edges point back, by the greedy method of Eades, Lin and Smyth.
 * @param {Scene} scene
 */
function forwardOrder(scene) {
  const { from, to, count } = scene;
  const leaving = new Int32Array(count),
    entering = new Int32Array(count),
    isTaken = new Uint8Array(count);
  /** @type {(edge: number, change: number) => void} */
  const tally = (edge, change) => {
    if (from[edge] === to[edge]) return;
    leaving[from[edge]] += change;
    entering[to[edge]] += change;
  };
  for (const edge of from.keys()) tally(edge, 1);
  /** @type {number[][]} */
  const [front, back] = [[], []];
  for (let taken = 0; taken < count; taken++) {
    let best = -1,
      most = -Infinity;
    for (let node = 0; node < count && most < Infinity; node++) {
      const surplus = leaving[node] && entering[node] ? leaving[node] - entering[node] : Infinity;
      if (!isTaken[node] && surplus > most) [best, most] = [node, surplus];
    }
    (leaving[best] ? front : back).push(best);
    isTaken[best] = 1;
    for (const edge of scene.incident[best]) if (!isTaken[scene.across(edge, best)]) tally(edge, -1);
  }
  return [...front, ...back.reverse()];
}

/**
 * Moves each slot towards its neighbours: those on one side, changing the order, or else all of them.
 * @param {Slot[]} layer
 * @param {'before' | 'after' | null} side
 */
function alignLayer(layer, side) {
  for (const slot of layer) {
    const near = side ? slot[side] : [...slot.before, ...slot.after];
    if (near.length) slot.y = near.reduce((sum, other) => sum + other.y, 0) / near.length;
  }
  if (side) layer.sort((a, b) => a.y - b.y);
  stack(
    layer,
    layer.map((slot) => slot.y),
  );
}

/**
 * Sets slots as near to their wishes as they can be in order and without overlap (isotonic regression).
 * @param {Slot[]} layer
 * @param {number[]} wishes
 */
function stack(layer, wishes) {
  let height = 0;
  const offsets = layer.map((slot) => (height += 2 * slot.half) - slot.half);
  /** @type {{sum: number, size: number}[]} */
  const blocks = [];
  wishes.forEach((wish, at) => {
    const block = { sum: wish - offsets[at], size: 1 };
    for (let last; (last = blocks.at(-1)) && last.sum / last.size > block.sum / block.size; blocks.pop()) {
      block.sum += last.sum;
      block.size += last.size;
    }
    blocks.push(block);
  });
  let at = 0;
  for (const { sum, size } of blocks) {
    for (const end = at + size; at < end; at++) layer[at].y = sum / size + offsets[at];
  }
}
