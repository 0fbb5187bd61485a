// Which part of the plane is on the screen.

/** @typedef {{x: number, y: number, zoom: number}} View */

const MAX_ZOOM = 4;
const USUAL_MIN_ZOOM = 0.12;

/**
 * How much of a viewer's height its controls leave.
 * @param {number} height
 */
export function clearHeight(height) {
  return Math.max(height * 0.66, height - 150);
}

export class Camera {
  /** The point at the middle of the screen. */
  x = 0;
  y = 0;
  zoom = 1;
  width = 1;
  height = 1;
  /** Lower than usual for a graph that would not fit otherwise. */
  minZoom = USUAL_MIN_ZOOM;
  /** @type {View | null} Where it is gliding to. */
  goal = null;

  /** Dots shrink and grow more slowly than distances, so that they neither vanish nor swell. */
  get dotScale() {
    return this.zoom ** (this.zoom < 1 ? 0.6 : 0.5);
  }

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.zoom + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (y - this.y) * this.zoom + this.height / 2;
  }

  /**
   * @param {number} dx In pixels.
   * @param {number} dy
   */
  pan(dx, dy) {
    this.goal = null;
    this.x -= dx / this.zoom;
    this.y -= dy / this.zoom;
  }

  /**
   * The view after zooming about a point of the screen.
   * @param {number} factor
   * @returns {View}
   */
  zoomed(factor, screenX = this.width / 2, screenY = this.height / 2) {
    const from = this.goal ?? this;
    const zoom = Math.min(MAX_ZOOM, Math.max(Math.min(this.minZoom, from.zoom), from.zoom * factor));
    const shift = 1 / from.zoom - 1 / zoom;
    return {
      x: from.x + (screenX - this.width / 2) * shift,
      y: from.y + (screenY - this.height / 2) * shift,
      zoom,
    };
  }

  /**
   * The view that shows a box, clear of the controls.
   * @param {import('./scene.js').Box} box
   * @param {boolean} ofCards Cards need no room for labels, and look wrong when magnified.
   * @returns {View}
   */
  fitting({ left, top, right, bottom }, ofCards) {
    const width = ofCards ? this.width * 0.94 : Math.max(this.width * 0.76, this.width - 170);
    const height = clearHeight(this.height);
    const zoom = Math.min(ofCards ? 1.15 : 1.5, width / (right - left), height / (bottom - top));
    this.minZoom = Math.min(USUAL_MIN_ZOOM, zoom / 2);
    return { x: (left + right) / 2, y: (top + bottom) / 2, zoom };
  }

  /**
   * The view at a zoom that is as near to a point as it can be while the box fills it.
   * @param {{x: number, y: number}} point
   * @param {import('./scene.js').Box} box
   * @param {number} zoom
   * @returns {View}
   */
  near({ x, y }, { left, top, right, bottom }, zoom) {
    /** @type {(wanted: number, low: number, high: number, pixels: number) => number} */
    const within = (wanted, low, high, pixels) => {
      const half = Math.min(pixels / zoom, high - low) / 2;
      return Math.max(low + half, Math.min(high - half, wanted));
    };
    return { x: within(x, left, right, this.width * 0.94), y: within(y, top, bottom, clearHeight(this.height)), zoom };
  }

  /** @param {View} view */
  jump({ x, y, zoom }) {
    Object.assign(this, { x, y, zoom, goal: null });
  }

  /**
   * Covers a share of the way to the goal, and says whether any is left.
   * @param {number} share
   */
  advance(share) {
    const { goal } = this;
    if (!goal) return false;
    this.x += (goal.x - this.x) * share;
    this.y += (goal.y - this.y) * share;
    // Easing the visible extent, not the zoom, keeps the point under the pointer still.
    this.zoom = 1 / (1 / this.zoom + (1 / goal.zoom - 1 / this.zoom) * share);
    const near = Math.hypot(goal.x - this.x, goal.y - this.y) * this.zoom < 0.5;
    if (near && Math.abs(goal.zoom / this.zoom - 1) < 0.002) this.jump(goal);
    return this.goal !== null;
  }
}
