// Paints one scene, frame after frame: edges, lit edges, nodes, rings and labels.

/** @import { Camera } from './camera.js' */
/** @import { Emphasis } from './emphasis.js' */
/** @import { Palette } from './palette.js' */
/** @import { Scene } from './scene.js' */
import { composeCard, paintCard } from './cards.js';
import { Projection } from './geometry.js';
import { Labels, MAX_EDGE_LABEL_WIDTH } from './labels.js';
import { fitText } from './palette.js';
import { Raster } from './raster.js';
import { paintDot, paintEdge, paintRing } from './shapes.js';

/** Above either, a graph of dots is rasterized, without curves or arrowheads. */
const MAX_SHAPED_NODES = 700;
const MAX_SHAPED_EDGES = 1400;
/** Strokes wider than a pixel cost ten times as much. */
const MAX_BOLD_STROKES = 120;

export class Painter {
  /**
   * Also gives the scene's cards their sizes.
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {{camera: Camera, font: string, edgeLabels: boolean}} options
   */
  constructor(context, scene, { camera, font, edgeLabels }) {
    this.context = context;
    this.projection = new Projection(scene, camera);
    this.labels = new Labels(context, this.projection);
    this.faces = scene.nodes.map((node, at) => {
      const face = node.card && composeCard(context, node, font);
      if (face) [scene.halfWidth[at], scene.halfHeight[at]] = [face.width / 2, face.height / 2];
      return face;
    });
    const isLarge = scene.count > MAX_SHAPED_NODES || scene.edges.length > MAX_SHAPED_EDGES;
    this.raster = isLarge && !this.faces.some(Boolean) ? new Raster(this.projection) : null;
    context.font = `11px ${font}`;
    const labelled = edgeLabels ? scene.edges.filter((edge) => edge.label) : [];
    /** Of the longest edge label; 0 if none is shown. */
    this.labelWidth = labelled.reduce(
      (most, edge) => Math.max(most, fitText(context, edge.label ?? '', MAX_EDGE_LABEL_WIDTH).width),
      0,
    );
  }

  /**
   * @param {Palette} palette
   * @param {Emphasis} emphasis
   */
  paint(palette, emphasis) {
    const { context, projection, raster } = this;
    const { scene, camera } = projection;
    const { opacity, litEdges } = emphasis;
    const scale = context.canvas.width / camera.width;
    projection.update();
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.textBaseline = 'middle';

    if (raster) {
      raster.paint(context, palette, opacity);
    } else {
      context.fillStyle = palette.canvas;
      context.fillRect(0, 0, camera.width + 1, camera.height + 1);
      Object.assign(context, { strokeStyle: palette.edge, fillStyle: palette.edge, lineWidth: 1 });
      const strength = Math.max(0.3, Math.min(0.7, 0.75 - scene.edges.length / 900));
      for (const edge of scene.edges.keys()) {
        context.globalAlpha = strength * Math.min(opacity[scene.from[edge]], opacity[scene.to[edge]]);
        paintEdge(context, projection, edge);
      }
    }

    const isBold = litEdges.length <= MAX_BOLD_STROKES && (!raster || emphasis.pointed >= 0);
    Object.assign(context, {
      strokeStyle: palette.accent,
      fillStyle: palette.accent,
      lineWidth: isBold ? 1.4 : 1 / scale,
    });
    context.globalAlpha = isBold ? 0.85 : 0.45;
    for (const edge of litEdges) paintEdge(context, projection, edge);

    const ringed = new Map(
      [...(emphasis.matches ?? [])].slice(0, MAX_BOLD_STROKES).map((node) => [node, palette.match]),
    );
    ringed.set(emphasis.selected, palette.accent).set(emphasis.pointed, palette.accent).delete(-1);
    for (const node of raster ? ringed.keys() : scene.bySize) {
      if (!projection.shows(node)) continue;
      context.globalAlpha = opacity[node];
      this.#paintNode(node, palette, ringed.get(node) ?? null);
    }
    this.labels.paint(palette, emphasis, this.labelWidth > 0);
  }

  /**
   * @param {number} node
   * @param {Palette} palette
   * @param {string | null} ring
   */
  #paintNode(node, palette, ring) {
    const { context, projection } = this,
      face = this.faces[node],
      { zoom } = projection.camera;
    if (face) {
      context.save();
      context.translate(
        projection.x[node] - projection.halfWidth[node],
        projection.y[node] - projection.halfHeight[node],
      );
      context.scale(zoom, zoom);
      paintCard(context, face, { color: projection.scene.nodes[node].color, palette, zoom, ring });
      context.restore();
    } else {
      paintDot(context, projection, node);
      if (ring) paintRing(context, projection, node, ring);
    }
  }
}
