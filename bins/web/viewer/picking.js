// Finds what the pointer or an arrow key means. Each function gives a number, or -1 for nothing.

/** @import { Projection } from './geometry.js' */

const SLACK_PIXELS = 5;

/**
 * @param {Projection} projection
 * @param {number} px
 * @param {number} py
 */
export function nodeAt({ x, y, halfWidth, halfHeight, isCard }, px, py) {
  let best = -1,
    least = SLACK_PIXELS;
  for (let node = 0; node < x.length; node++) {
    const dx = Math.abs(px - x[node]) - halfWidth[node],
      dy = Math.abs(py - y[node]) - halfHeight[node];
    if (dx > SLACK_PIXELS || dy > SLACK_PIXELS) continue;
    const distance = isCard[node]
      ? Math.max(dx, dy)
      : Math.hypot(px - x[node], py - y[node]) - halfWidth[node];
    if (distance < least) [best, least] = [node, distance];
  }
  return best;
}

/**
 * @param {Projection} projection
 * @param {number} px
 * @param {number} py
 */
export function edgeAt(projection, px, py) {
  let best = -1,
    least = SLACK_PIXELS ** 2;
  for (const edge of projection.scene.edges.keys()) {
    const path = projection.path(edge);
    for (let at = 0; at + 2 < path.length; at += 2) {
      const dx = path[at + 2] - path[at],
        dy = path[at + 3] - path[at + 1],
        toX = px - path[at],
        toY = py - path[at + 1];
      const along = Math.max(0, Math.min(1, (toX * dx + toY * dy) / (dx * dx + dy * dy)));
      const squared = (toX - dx * along) ** 2 + (toY - dy * along) ** 2;
      if (squared < least) [best, least] = [edge, squared];
    }
  }
  return best;
}

/**
 * The nearest node in a direction, where straying from it counts extra.
 * @param {Projection} projection
 * @param {number} start
 * @param {number} dx
 * @param {number} dy
 */
export function nodeTowards({ x, y }, start, dx, dy) {
  let best = -1,
    least = Infinity;
  for (let node = 0; node < x.length; node++) {
    const ahead = (x[node] - x[start]) * dx + (y[node] - y[start]) * dy;
    const cost = ahead + 2 * Math.abs((x[node] - x[start]) * dy - (y[node] - y[start]) * dx);
    if (ahead > 0.5 && cost < least) [best, least] = [node, cost];
  }
  return best;
}
