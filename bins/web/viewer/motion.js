// Decides where nodes go when the data or the layout changes, and moves them there.

/** @import { Scene } from './scene.js' */
import { Forces } from './force.js';
import { layOutLayers } from './layered.js';
import { seedAll, seedNew } from './seed.js';

/**
 * @typedef {'force' | 'layered'} Layout
 *
 * `fresh` forgets all positions, `relax` starts from them, and `keep` moves only nodes that have none.
 * @typedef {'fresh' | 'relax' | 'keep'} Change
 *
 * @typedef {object} Arrangement
 * @property {Layout} layout
 * @property {Change} change
 * @property {number} root The selected node, or -1.
 * @property {number} aspect The screen's width over its height.
 * @property {number} width The screen's.
 * @property {number} labelWidth Of the longest edge label that is shown.
 * @property {boolean} lite
 */

/** So long is spent on a layout before its first picture. A small graph is at rest by then. */
const HEAD_START_MS = 120;
const DRAG_HEAT = 0.2;

/** @param {number} width The screen's. */
export function gapBetweenCards(width) {
  return Math.min(60, width / 16);
}

export class Motion {
  /** @type {Map<string, [number, number]>} Also of nodes that a local view hides. */
  #remembered = new Map();
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Forces | null} */
  #forces = null;
  /** @type {{x: Float32Array, y: Float32Array, routes: Scene['routes']} | null} */
  #destination = null;
  #lite = false;

  /**
   * @param {Scene} scene
   * @param {Arrangement} arrangement
   */
  arrange(scene, { layout, change, root, aspect, width, labelWidth, lite }) {
    const heatLeft = this.#forces && !this.#forces.held.includes(1) ? this.#forces.heat : 0;
    const known = this.#recall(scene, change);
    const isFresh = !known.includes(1);
    const spacing = Math.max(scene.count <= 80 ? 64 : 44, Math.min(130, labelWidth + 36));
    this.#forces = this.#destination = null;
    this.#lite = lite;
    scene.layered = layout === 'layered';

    if (scene.layered) {
      const least = scene.nodes.some((node) => node.card) ? gapBetweenCards(width) : 170;
      const gap = Math.max(least, labelWidth && labelWidth + 56);
      this.#destination = layOutLayers(scene, { root, gap, aspect });
      if (change === 'keep' && !isFresh) keepPlaces(scene, known, this.#destination);
      seedNew(scene, known, 0);
      if (isFresh) this.step(1);
      return;
    }
    const forces = (this.#forces = new Forces(scene, { spacing, aspect, steps: lite ? 120 : 260 }));
    if (isFresh) seedAll(scene, spacing * 0.8);
    else seedNew(scene, known, spacing);
    forces.heat = isFresh ? 1 : 0.6;
    if (change === 'keep' && !isFresh) {
      if (heatLeft > 0.02) forces.heat = heatLeft;
      else if (known.includes(0)) forces.held.set(known);
      else forces.heat = 0;
      return;
    }
    const start = { x: scene.x.slice(), y: scene.y.slice() };
    let moving = true;
    for (const until = performance.now() + HEAD_START_MS; moving && performance.now() < until;)
      moving = forces.step();
    if (moving || isFresh) return;
    this.#destination = { x: scene.x.slice(), y: scene.y.slice(), routes: new Map() };
    scene.x.set(start.x);
    scene.y.set(start.y);
  }

  /**
   * Gives a new scene the positions that its nodes had, and says which had one.
   * @param {Scene} scene
   * @param {Change} change
   */
  #recall(scene, change) {
    const old = this.#scene;
    if (change === 'fresh') {
      this.#remembered.clear();
    } else if (old) {
      const { x, y } = this.#destination ?? old;
      old.nodes.forEach((node, at) => this.#remembered.set(node.id, [x[at], y[at]]));
    }
    this.#scene = scene;
    scene.routes = new Map();
    return Uint8Array.from(scene.nodes, (node, at) => {
      const place = this.#remembered.get(node.id);
      if (place) [scene.x[at], scene.y[at]] = place;
      return place ? 1 : 0;
    });
  }

  /** The box around where the nodes will be, as far as that is known. */
  bounds() {
    return this.#scene?.bounds(this.#destination?.x, this.#destination?.y);
  }

  /**
   * Advances by a frame, and says whether anything is still moving.
   * @param {number} share How much of the way a glide covers.
   */
  step(share) {
    const scene = this.#scene,
      destination = this.#destination;
    if (!scene || !destination) return this.#forces?.step() ?? false;
    let left = 0;
    for (let node = 0; node < scene.count; node++) {
      const dx = destination.x[node] - scene.x[node],
        dy = destination.y[node] - scene.y[node];
      scene.x[node] += dx * share;
      scene.y[node] += dy * share;
      left = Math.max(left, Math.abs(dx) + Math.abs(dy));
    }
    if (left * (1 - share) > 0.5) return true;
    scene.x.set(destination.x);
    scene.y.set(destination.y);
    scene.routes = destination.routes;
    this.#destination = null;
    return false;
  }

  /**
   * Moves a node by hand. Its neighbours follow, unless the layout is layered or lite.
   * @param {number} node
   * @param {number} dx
   * @param {number} dy
   */
  drag(node, dx, dy) {
    const scene = this.#scene,
      forces = this.#forces;
    if (!scene) return;
    if (this.#destination) this.step(1);
    scene.x[node] += dx;
    scene.y[node] += dy;
    for (const edge of scene.incident[node]) scene.routes.delete(edge);
    if (!forces) return;
    if (!this.#lite) {
      forces.held.fill(0);
      forces.heat = Math.max(forces.heat, DRAG_HEAT);
    }
    // It stays where it is dropped until another is dragged.
    forces.held[node] = 1;
  }
}

/**
 * Bends a new layered layout to the old one: known nodes stay, and the others take free places.
 * @param {Scene} scene
 * @param {Uint8Array} known
 * @param {{x: Float32Array, y: Float32Array, routes: Scene['routes']}} layout
 */
function keepPlaces(scene, known, { x, y, routes }) {
  const { halfWidth, halfHeight } = scene;
  const settled = [...known.keys()].filter((node) => known[node]);
  const columns = new Map(settled.map((node) => [x[node], scene.x[node]]));
  if (settled.some((node) => x[node] !== scene.x[node] || y[node] !== scene.y[node])) routes.clear();
  for (const node of settled) [x[node], y[node]] = [scene.x[node], scene.y[node]];
  known.forEach((isKnown, node) => {
    if (isKnown) return;
    x[node] = columns.get(x[node]) ?? x[node];
    const column = settled.filter(
      (other) => Math.abs(x[other] - x[node]) < halfWidth[other] + halfWidth[node],
    );
    for (const other of column.sort((a, b) => y[a] - y[b])) {
      const room = halfHeight[other] + halfHeight[node] + 18;
      if (Math.abs(y[other] - y[node]) < room) y[node] = y[other] + room;
    }
    settled.push(node);
  });
}
