// Straight edges and dots written directly into pixels, for large graphs.
//
// Without a GPU the canvas API takes 4 µs for a dot and 8 ns for a pixel of line. This takes a tenth and a
// third of that, which is enough to paint every node and edge in every frame.

/** @import { Projection } from './geometry.js' */
/** @import { Palette } from './palette.js' */
import { colorOf } from './palette.js';

/** What one whole line adds to a pixel. */
const FULL_INK = 64;
const INK_LEVELS = 4096;

export class Raster {
  #image = new ImageData(1, 1);
  #pixels = new Uint32Array(1);
  /** How much line lies on each pixel. */
  #ink = new Uint16Array(1);
  #shades = new Uint32Array(INK_LEVELS);

  /** @param {Projection} projection */
  constructor(projection) {
    this.projection = projection;
    this.colors = new Uint32Array(projection.scene.nodes.map((node) => pixelOf(colorOf(node.color))));
  }

  /**
   * Replaces all that is on the canvas.
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {Float32Array} opacity Of each node.
   */
  paint(context, palette, opacity) {
    const { width, height } = context.canvas;
    const { scene, camera, x, y, halfWidth } = this.projection;
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      this.#pixels = new Uint32Array(this.#image.data.buffer);
      this.#ink = new Uint16Array(width * (height + 1) + 1);
    }
    const scale = width / camera.width,
      ink = this.#ink.fill(0),
      pixels = this.#pixels,
      shades = this.#shades;
    let drawn = 0;
    for (let edge = 0; edge < scene.from.length; edge++) {
      const a = scene.from[edge],
        b = scene.to[edge];
      const weight = (Math.min(opacity[a], opacity[b]) * FULL_INK) | 0;
      drawn += this.#line(x[a] * scale, y[a] * scale, x[b] * scale, y[b] * scale, weight);
    }

    // The more line there is, the fainter each is, so that dense parts keep their structure.
    const strength = Math.min(0.7, 0.11 / (drawn / pixels.length + 0.1));
    const background = pixelOf(palette.canvas),
      foreground = pixelOf(palette.edge);
    for (let level = 0; level < INK_LEVELS; level++) {
      shades[level] = blend(background, foreground, 0.6 * (1 - (1 - strength) ** (level / FULL_INK)));
    }
    for (let at = 0; at < pixels.length; at++) pixels[at] = shades[Math.min(ink[at], INK_LEVELS - 1)];

    for (let rank = scene.count - 1; rank >= 0; rank--) {
      const node = scene.bySize[rank];
      this.#dot(x[node] * scale, y[node] * scale, halfWidth[node] * scale, this.colors[node], opacity[node]);
    }
    context.putImageData(this.#image, 0, 0);
  }

  /**
   * Wu's line in fixed point, clipped. Returns how many pixels long it was.
   * @param {number} x0
   * @param {number} y0
   * @param {number} x1
   * @param {number} y1
   * @param {number} weight
   */
  #line(x0, y0, x1, y1, weight) {
    const { width, height } = this.#image,
      ink = this.#ink;
    // It runs along u, one pixel at a time, and drifts along v.
    const isSteep = Math.abs(y1 - y0) > Math.abs(x1 - x0);
    const u0 = isSteep ? y0 : x0,
      u1 = isSteep ? y1 : x1,
      v0 = (isSteep ? x0 : y0) - 0.5,
      v1 = (isSteep ? x1 : y1) - 0.5;
    const lastU = (isSteep ? height : width) - 1,
      lastV = (isSteep ? width : height) - 1.1;
    const slope = (v1 - v0) / (u1 - u0) || 1e-9;
    const enters = u0 + (0.1 - v0) / slope - 0.5,
      leaves = u0 + (lastV - v0) / slope - 0.5;
    const start = Math.ceil(Math.max(0, Math.min(u0, u1), Math.min(enters, leaves)));
    const end = Math.floor(Math.min(lastU, Math.max(u0, u1), Math.max(enters, leaves)));
    if (!(start <= end)) return 0;
    const along = isSteep ? width : 1,
      aside = isSteep ? 1 : width,
      drift = (slope * 65536) | 0;
    let v = ((v0 + (start + 0.5 - u0) * slope) * 65536) | 0;
    for (
      let at = (start * along) | 0, stop = (end * along) | 0;
      at <= stop;
      at += along, v = (v + drift) | 0
    ) {
      const pixel = at + Math.imul(v >> 16, aside),
        part = Math.imul(v & 0xffff, weight) >> 16;
      // A sum wraps after a thousand lines on one pixel, which happens only beneath a hub's dot.
      ink[pixel] += weight - part;
      ink[pixel + aside] += part;
    }
    return end - start;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} radius
   * @param {number} color
   * @param {number} opacity
   */
  #dot(x, y, radius, color, opacity) {
    const { width, height } = this.#image,
      pixels = this.#pixels;
    const left = Math.max(0, Math.floor(x - radius)),
      right = Math.min(width - 1, Math.floor(x + radius));
    const top = Math.max(0, Math.floor(y - radius)),
      bottom = Math.min(height - 1, Math.floor(y + radius));
    for (let row = top; row <= bottom && left <= right; row++) {
      const dy = row + 0.5 - y;
      for (let column = left; column <= right; column++) {
        const dx = column + 0.5 - x,
          cover = radius + 0.5 - Math.sqrt(dx * dx + dy * dy),
          at = row * width + column;
        if (cover > 0) pixels[at] = blend(pixels[at], color, Math.min(1, cover) * opacity);
      }
    }
  }
}

/** @param {string} color As `#rrggbb`. */
function pixelOf(color) {
  const value = parseInt(color.slice(1), 16);
  return 0xff000000 | ((value & 0xff) << 16) | (value & 0xff00) | (value >> 16);
}

/**
 * @param {number} under
 * @param {number} over
 * @param {number} share
 */
function blend(under, over, share) {
  const more = (share * 256) | 0,
    less = 256 - more;
  const outer = (Math.imul(under & 0xff00ff, less) + Math.imul(over & 0xff00ff, more)) >>> 8;
  const green = (Math.imul(under & 0xff00, less) + Math.imul(over & 0xff00, more)) >>> 8;
  return 0xff000000 | (outer & 0xff00ff) | (green & 0xff00);
}
