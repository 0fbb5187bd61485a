// Edges and dots through the canvas API: curves, arrowheads and rings, for graphs of moderate size.

/** @import { Projection } from './geometry.js' */
import { colorOf } from './palette.js';

/**
 * Paints in the context's stroke and fill styles.
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} projection
 * @param {number} edge
 */
export function paintEdge(context, projection, edge) {
  const path = projection.path(edge);
  const { directed, dashed } = projection.scene.edges[edge];
  context.beginPath();
  for (let at = 0; at < path.length; at += 2) context.lineTo(path[at], path[at + 1]);
  if (dashed) context.setLineDash([4, 4]);
  context.stroke();
  if (dashed) context.setLineDash([]);
  const size = Math.min(8, 7 * projection.camera.dotScale);
  if (!directed || size < 3) return;
  const [lastX, lastY, tipX, tipY] = path.slice(-4);
  const scale = size / (Math.hypot(tipX - lastX, tipY - lastY) || 1);
  const dx = (tipX - lastX) * scale,
    dy = (tipY - lastY) * scale;
  context.beginPath();
  context.moveTo(tipX, tipY);
  context.lineTo(tipX - dx - dy * 0.42, tipY - dy + dx * 0.42);
  context.lineTo(tipX - dx + dy * 0.42, tipY - dy - dx * 0.42);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} projection
 * @param {number} node
 */
export function paintDot(context, { scene, x, y, halfWidth }, node) {
  const { color, hollow } = scene.nodes[node];
  context.beginPath();
  context.arc(x[node], y[node], halfWidth[node] - (hollow ? 0.75 : 0), 0, 2 * Math.PI);
  if (hollow) {
    context.strokeStyle = colorOf(color);
    context.lineWidth = 1.5;
    context.stroke();
  } else {
    context.fillStyle = colorOf(color);
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} projection
 * @param {number} node
 * @param {string} color
 */
export function paintRing(context, { x, y, halfWidth }, node, color) {
  context.beginPath();
  context.arc(x[node], y[node], halfWidth[node] + 3, 0, 2 * Math.PI);
  context.strokeStyle = color;
  context.lineWidth = 1.75;
  context.stroke();
}
