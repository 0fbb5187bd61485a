// Where nodes and edges are on the screen. Painting and picking share it, so they cannot disagree.

/** @import { Camera } from './camera.js' */
/** @import { Scene } from './scene.js' */

const MIN_DOT_PIXELS = 1.3;
const CURVE_PIECES = 20;

export class Projection {
  /** @type {Float32Array | null} */
  #lanes = null;

  /**
   * @param {Scene} scene
   * @param {Camera} camera
   */
  constructor(scene, camera) {
    this.scene = scene;
    this.camera = camera;
    this.x = new Float32Array(scene.count);
    this.y = new Float32Array(scene.count);
    this.halfWidth = new Float32Array(scene.count);
    this.halfHeight = new Float32Array(scene.count);
    this.isCard = new Uint8Array(scene.nodes.map((node) => (node.card ? 1 : 0)));
  }

  update() {
    const { scene, camera } = this;
    const { dotScale, zoom } = camera;
    for (let node = 0; node < scene.count; node++) {
      const scale = this.isCard[node] ? zoom : dotScale;
      this.x[node] = camera.screenX(scene.x[node]);
      this.y[node] = camera.screenY(scene.y[node]);
      this.halfWidth[node] = Math.max(MIN_DOT_PIXELS, scene.halfWidth[node] * scale);
      this.halfHeight[node] = Math.max(MIN_DOT_PIXELS, scene.halfHeight[node] * scale);
    }
  }

  /**
   * Whether any of a node is on the screen.
   * @param {number} node
   */
  shows(node) {
    const { width, height } = this.camera;
    return (
      Math.abs(this.x[node] - width / 2) < width / 2 + this.halfWidth[node] &&
      Math.abs(this.y[node] - height / 2) < height / 2 + this.halfHeight[node]
    );
  }

  /**
   * An edge as x and y of a line of points, from the rim of its source to the rim of its target.
   * @param {number} edge
   * @returns {number[]}
   */
  path(edge) {
    const { scene, camera, x, y, halfWidth, halfHeight } = this;
    const a = scene.from[edge],
      b = scene.to[edge];
    const lane = (this.#lanes ??= lanesOf(scene))[edge];
    if (a === b) {
      const reach = (52 + lane * 30) * camera.dotScale,
        top = y[a] - halfHeight[a] * (this.isCard[a] ? 1 : 0.85);
      const foot = Math.min(halfWidth[a] * 0.55, reach * 0.45);
      return curve(x[a] - foot, top, x[a] - reach, top - reach, x[a] + reach, top - reach, x[a] + foot, top);
    }
    const dx = x[b] - x[a],
      dy = y[b] - y[a];
    if (scene.layered && Math.abs(dx) > halfWidth[a] + halfWidth[b] + 8) {
      const side = Math.sign(dx);
      const port = (/** @type {number} */ node) => {
        const most = this.isCard[node] ? halfHeight[node] * 0.8 : 0;
        return y[node] + Math.max(-most, Math.min(most, lane * 24 * camera.zoom));
      };
      const route = scene.routes.get(edge) ?? [];
      const stops = [
        ...[x[a] + side * (halfWidth[a] + 1), port(a)],
        ...route.map((value, at) => (at % 2 ? camera.screenY(value) : camera.screenX(value))),
        ...[x[b] - side * (halfWidth[b] + 1), port(b)],
      ];
      const points = [];
      for (let at = 0; at < stops.length; at += 4) {
        const [x0, y0, x1, y1] = stops.slice(at, at + 4);
        points.push(...curve(x0, y0, (x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1));
      }
      return points;
    }
    if (lane === 0 && !scene.layered) return [...this.#rim(a, dx, dy), ...this.#rim(b, -dx, -dy)];
    // Within a layer, an edge bows out to pass the nodes between its ends.
    const bow = (lane * 0.3 + (scene.layered ? 0.22 : 0)) * (a < b ? 1 : -1);
    const outX = dx / 3 - dy * bow,
      outY = dy / 3 + dx * bow,
      inX = -dx / 3 - dy * bow,
      inY = -dy / 3 + dx * bow;
    return curve(
      ...this.#rim(a, outX, outY),
      x[a] + outX,
      y[a] + outY,
      x[b] + inX,
      y[b] + inY,
      ...this.#rim(b, inX, inY),
    );
  }

  /**
   * Where a ray from a node's centre leaves it.
   * @param {number} node
   * @param {number} dx
   * @param {number} dy
   * @returns {[number, number]}
   */
  #rim(node, dx, dy) {
    const width = this.halfWidth[node] + 1.5,
      height = this.halfHeight[node] + 1.5;
    const outside = this.isCard[node]
      ? Math.max(Math.abs(dx) / width, Math.abs(dy) / height)
      : Math.sqrt(dx * dx + dy * dy) / width;
    return [this.x[node] + dx / Math.max(1, outside), this.y[node] + dy / Math.max(1, outside)];
  }
}

/**
 * Fans out the edges that join the same nodes: 0 for a lone edge, -0.5 and 0.5 for two. Loops count from 0.
 * @param {Scene} scene
 */
function lanesOf({ from, to, count }) {
  const pair = (/** @type {number} */ edge) =>
    Math.min(from[edge], to[edge]) * count + Math.max(from[edge], to[edge]);
  /** @type {Map<number, number>} */
  const totals = new Map();
  const lanes = Float32Array.from(from.keys(), (edge) => {
    const earlier = totals.get(pair(edge)) ?? 0;
    totals.set(pair(edge), earlier + 1);
    return earlier;
  });
  return lanes.map((lane, edge) => {
    const total = totals.get(pair(edge)) ?? 1;
    return from[edge] === to[edge] ? lane : (lane - (total - 1) / 2) * Math.min(1, 5 / total);
  });
}

/**
 * Points along a cubic Bézier curve.
 * @param {...number} control The x and y of its four points.
 */
function curve(...control) {
  const points = [];
  for (let piece = 0; piece <= CURVE_PIECES; piece++) {
    const t = piece / CURVE_PIECES,
      s = 1 - t;
    for (let axis = 0; axis < 2; axis++) {
      points.push(
        s * s * (s * control[axis] + 3 * t * control[axis + 2]) +
          t * t * (3 * s * control[axis + 4] + t * control[axis + 6]),
      );
    }
  }
  return points;
}

/**
 * The point at a share of the way along a path.
 * @param {number[]} path
 * @param {number} share Below 1.
 */
export function pointAlong(path, share) {
  const position = (path.length / 2 - 1) * share,
    at = 2 * Math.floor(position),
    rest = position % 1;
  return [path[at] + (path[at + 2] - path[at]) * rest, path[at + 1] + (path[at + 3] - path[at + 1]) * rest];
}
