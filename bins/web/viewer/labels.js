// Places labels, the most important first, and leaves out any that would cover another.

/** @import { Emphasis } from './emphasis.js' */
/** @import { Projection } from './geometry.js' */
/** @import { Palette } from './palette.js' */
import { pointAlong } from './geometry.js';
import { fitText } from './palette.js';

/** @typedef {{text: string, left: number, top: number, width: number, height: number}} PlacedLabel */

const MAX_LABELS = 220;
/** A label is this rare when its dot is too small to deserve one: one for so many square pixels. */
const LANDMARK_AREA = 50000;
const MIN_LABELLED_RADIUS = 3.6;
const MIN_LABELLED_EDGE = 44;
export const MAX_EDGE_LABEL_WIDTH = 280;
const LINE_HEIGHT = 15;
const CELL = 3;
const ON_DOT = 1;
const ON_LABEL = 2;

export class Labels {
  /** @type {PlacedLabel[]} Those of the last frame. */
  placed = [];
  /** @type {Map<string, {text: string, width: number}>} */
  #fitted = new Map();
  #grid = new Uint8Array(0);
  #columns = 0;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Projection} projection
   */
  constructor(context, projection) {
    this.context = context;
    this.projection = projection;
  }

  /**
   * @param {Palette} palette
   * @param {Emphasis} emphasis
   * @param {boolean} onEdges
   */
  paint(palette, emphasis, onEdges) {
    const { context, projection } = this;
    const { scene, camera, x, y, halfWidth, halfHeight, isCard } = projection;
    this.#columns = Math.ceil(camera.width / CELL) + 1;
    const cells = this.#columns * (Math.ceil(camera.height / CELL) + 1);
    this.#grid = this.#grid.length === cells ? this.#grid.fill(0) : new Uint8Array(cells);
    this.placed = [];
    const shown = scene.bySize.filter((node) => projection.shows(node));
    const landmarks = 6 + (camera.width * camera.height) / LANDMARK_AREA;
    const isSparse = shown.length < 5 * landmarks;
    const isSmall = (/** @type {number} */ node) => halfWidth[node] < MIN_LABELLED_RADIUS && !isSparse;
    for (const node of shown) {
      if (isSmall(node) || emphasis.goal[node] < 0.3) continue;
      const width = halfWidth[node],
        height = halfHeight[node];
      this.#mark(x[node] - width, y[node] - height, 2 * width, 2 * height, isCard[node] ? ON_LABEL : ON_DOT);
    }

    Object.assign(context, {
      textAlign: 'left',
      lineJoin: 'round',
      lineWidth: 3.5,
      strokeStyle: palette.canvas,
    });
    const leaders = new Set(emphasis.leaders.filter((node) => projection.shows(node)));
    let tries = 0;
    for (const node of [...leaders, ...shown.filter((node) => !leaders.has(node))]) {
      if (isCard[node] || (emphasis.opacity[node] < 0.3 && node !== emphasis.selected)) continue;
      if (this.placed.length >= MAX_LABELS || ++tries > 4 * MAX_LABELS) break;
      const isMain = node === emphasis.pointed || node === emphasis.selected;
      if (isSmall(node) && !isMain && this.placed.length >= landmarks * (leaders.has(node) ? 2 : 1)) continue;
      const font = `${isMain ? '600 13px' : '12px'} ${palette.font}`;
      const { text, width } = this.#fit(scene.nodes[node].label, font, isMain ? 300 : 170);
      const gap = halfWidth[node] + (isMain ? 7 : 5),
        centred = x[node] - width / 2,
        level = y[node] - LINE_HEIGHT / 2;
      const spots = [
        [centred, y[node] + gap - 1],
        [x[node] + gap + 1, level],
        [x[node] - gap - 1 - width, level],
        [centred, y[node] - gap + 1 - LINE_HEIGHT],
        ...[y[node] + gap - 1, y[node] - gap + 1 - LINE_HEIGHT].flatMap((top) => [
          [x[node] - 4, top],
          [x[node] + 4 - width, top],
        ]),
      ];
      const clearOf = (/** @type {number} */ what) =>
        spots.find(([left, top]) => this.#isFree(left, top, width, what));
      const spot =
        clearOf(ON_DOT | ON_LABEL) ??
        (isMain || (shown.length > 2 * landmarks && tries < landmarks / 2) ? clearOf(ON_LABEL) : undefined);
      if (!spot) continue;
      context.globalAlpha = isMain ? 1 : emphasis.opacity[node];
      this.#put(text, font, isMain ? palette.text : palette.label, spot, width);
    }
    if (onEdges) this.#paintOnEdges(palette, emphasis);
    context.globalAlpha = 1;
  }

  /**
   * @param {Palette} palette
   * @param {Emphasis} emphasis
   */
  #paintOnEdges(palette, { litEdges, opacity }) {
    const { scene } = this.projection,
      font = `11px ${palette.font}`,
      lit = new Set(litEdges);
    this.context.lineWidth = 5;
    for (const edge of new Set([...lit, ...scene.edges.keys()])) {
      const { label } = scene.edges[edge];
      const faintest = Math.min(opacity[scene.from[edge]], opacity[scene.to[edge]]);
      if (!label || faintest < 0.3 || this.placed.length >= MAX_LABELS) continue;
      const path = this.projection.path(edge),
        isLoop = scene.from[edge] === scene.to[edge];
      const length = Math.hypot(path[0] - path[path.length - 2], path[1] - path[path.length - 1]);
      if (length < MIN_LABELLED_EDGE * (isLoop ? 0.1 : 1)) continue;
      this.context.globalAlpha = faintest;
      // Whole if there is room, and else cut short.
      for (const most of [MAX_EDGE_LABEL_WIDTH, 80]) {
        const { text, width } = this.#fit(label, font, most);
        const spot = [0.5, 0.36, 0.64]
          .map((share) => pointAlong(path, share))
          .map(([x, y]) => [x - width / 2, y - LINE_HEIGHT / 2])
          .find(([left, top]) => this.#isFree(left, top, width, ON_DOT | ON_LABEL));
        if (!spot) continue;
        this.#put(text, font, lit.has(edge) ? palette.accent : palette.muted, spot, width);
        break;
      }
    }
  }

  /**
   * @param {string} text
   * @param {string} font
   * @param {number} most
   */
  #fit(text, font, most) {
    let fitted = this.#fitted.get(most + text);
    if (!fitted) {
      this.context.font = font;
      this.#fitted.set(most + text, (fitted = fitText(this.context, text, most)));
    }
    return fitted;
  }

  /**
   * @param {string} text
   * @param {string} font
   * @param {string} color
   * @param {number[]} spot
   * @param {number} width
   */
  #put(text, font, color, [left, top], width) {
    const { context } = this;
    context.font = font;
    context.fillStyle = color;
    context.strokeText(text, left, top + LINE_HEIGHT / 2);
    context.fillText(text, left, top + LINE_HEIGHT / 2);
    this.#mark(left - CELL, top, width + 2 * CELL, LINE_HEIGHT, ON_LABEL);
    this.placed.push({ text, left, top, width, height: LINE_HEIGHT });
  }

  /**
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   * @param {number} what
   */
  #mark(left, top, width, height, what) {
    const first = Math.max(0, Math.floor(left / CELL)),
      last = Math.min(this.#columns - 1, Math.floor((left + width) / CELL));
    const bottom = Math.min(top + height, this.projection.camera.height) / CELL;
    for (let row = Math.max(0, Math.floor(top / CELL)); row <= bottom; row++) {
      for (let column = first; column <= last; column++) this.#grid[row * this.#columns + column] |= what;
    }
  }

  /**
   * Whether a label fits there, whole and on the screen.
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} what
   */
  #isFree(left, top, width, what) {
    const { camera } = this.projection;
    if (!(left >= 0 && top >= 0 && left + width <= camera.width && top + LINE_HEIGHT <= camera.height))
      return false;
    for (let row = Math.floor(top / CELL); row <= (top + LINE_HEIGHT) / CELL; row++) {
      for (let column = Math.floor(left / CELL); column <= (left + width) / CELL; column++) {
        if (this.#grid[row * this.#columns + column] & what) return false;
      }
    }
    return true;
  }
}
