// Where nodes start. A good start lets the forces finish sooner and with fewer crossings.

/** @import { Scene } from './scene.js' */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * Spreads a spanning tree over a disc, with a wedge for each branch.
 * @param {Scene} scene
 * @param {number} spacing
 */
export function seedAll(scene, spacing) {
  const { order, parent } = scene.walk(scene.byDegree());
  const size = new Float64Array(scene.count).fill(1);
  for (const node of order.toReversed()) if (parent[node] >= 0) size[parent[node]] += size[node];
  const taken = new Float64Array(scene.count);
  let root = 0;
  let turn = 0;
  order.forEach((node, rank) => {
    const above = parent[node];
    if (above < 0) {
      root = node;
      turn = rank * GOLDEN_ANGLE;
    } else {
      taken[node] = taken[above];
      taken[above] += size[node];
    }
    // The first component goes all the way round. The others are narrow spokes outside it.
    const sweep = root === order[0] ? 2 * Math.PI : (2 * Math.PI * size[root]) / scene.count;
    const angle = turn + (sweep * (taken[node] + size[node] / 2)) / size[root];
    scene.x[node] = spacing * Math.sqrt(rank) * Math.cos(angle);
    scene.y[node] = spacing * Math.sqrt(rank) * Math.sin(angle);
  });
}

/**
 * Puts each node that has no place beside a neighbour that has one, or else on the rim.
 * @param {Scene} scene
 * @param {Uint8Array} known Which nodes have a place.
 * @param {number} spacing
 */
export function seedNew(scene, known, spacing) {
  const { x, y } = scene;
  const placed = known.slice();
  const queue = [...known.keys()].filter((node) => known[node]);
  const rim = queue.reduce((most, node) => Math.max(most, Math.hypot(x[node], y[node])), 0) + spacing;
  /** @type {(node: number, nearX: number, nearY: number, distance: number) => void} */
  const place = (node, nearX, nearY, distance) => {
    x[node] = nearX + distance * Math.cos(queue.length * GOLDEN_ANGLE);
    y[node] = nearY + distance * Math.sin(queue.length * GOLDEN_ANGLE);
    placed[node] = 1;
    queue.push(node);
  };
  for (let at = 0, stray = 0; at < scene.count; at++) {
    if (at === queue.length) place((stray = placed.indexOf(0, stray)), 0, 0, rim);
    const node = queue[at];
    for (const edge of scene.incident[node]) {
      const next = scene.across(edge, node);
      if (!placed[next]) place(next, x[node], y[node], spacing);
    }
  }
}
