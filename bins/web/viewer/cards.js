// Nodes drawn as cards: a title, a subtitle and rows.

/** @import { Palette } from './palette.js' */
/** @import { NodeSpec } from './scene.js' */
import { colorOf, fitText } from './palette.js';

/** @typedef {ReturnType<typeof composeCard>} CardFace */

const CARD_PADDING = 12;
const CARD_TEXT_WIDTH = 240;
const ROW_HEIGHT = 20;
const KEY_WIDTH = 20;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {NodeSpec} node
 * @param {string} family
 */
export function composeCard(context, { label, card }, family) {
  const { subtitle = '', rows = [], textWidth = CARD_TEXT_WIDTH } = card ?? {};
  /** @type {(text: string, font: string, y: number, role: 'text' | 'muted' | 'label', key?: boolean) => Line} */
  const line = (text, font, y, role, key = false) => {
    context.font = `${font} ${family}`;
    return { ...fitText(context, text, textWidth), font: context.font, y, role, key };
  };
  /** @typedef {{text: string, width: number, font: string, y: number, role: 'text' | 'muted' | 'label', key: boolean}} Line */
  const head = subtitle ? 46 : 32;
  const lines = [
    line(label, '600 13px', 16.5, 'text'),
    line(subtitle, '11px', 33, 'muted'),
    ...rows.map(({ text, key }, at) =>
      line(text, key ? '600 12px' : '12px', head + 16 + at * ROW_HEIGHT, 'label', key),
    ),
  ];
  const widest = lines.reduce(
    (most, { width, key }) => Math.max(most, width + (key ? KEY_WIDTH : 0)),
    rows.length ? 104 : 40,
  );
  return {
    lines,
    head,
    width: widest + 2 * CARD_PADDING,
    height: head + (rows.length && 12 + rows.length * ROW_HEIGHT),
  };
}

/**
 * Paints at the context's origin and opacity.
 * @param {CanvasRenderingContext2D} context
 * @param {CardFace} face
 * @param {{color: number, palette: Palette, zoom: number, ring: string | null}} look
 */
export function paintCard(context, { lines, head, width, height }, { color, palette, zoom, ring }) {
  const opacity = context.globalAlpha;
  const outline = new Path2D();
  outline.roundRect(0, 0, width, height, 8);
  context.fillStyle = palette.surface;
  context.fill(outline);
  context.beginPath();
  context.roundRect(0, 0, width, head, head < height ? [8, 8, 0, 0] : 8);
  context.fillStyle = colorOf(color);
  context.globalAlpha = opacity * 0.15;
  context.fill();
  context.globalAlpha = opacity * (ring ? 1 : 0.7);
  context.strokeStyle = ring ?? colorOf(color);
  context.lineWidth = (ring ? 2 : 1) / zoom;
  context.stroke(outline);
  context.globalAlpha = opacity;
  if (zoom < 0.25) return;
  context.textAlign = 'left';
  for (const { text, font, y, role, key } of lines) {
    context.font = font;
    context.fillStyle = palette[role];
    context.fillText(text, CARD_PADDING, y);
    if (key) paintKey(context, width - CARD_PADDING - 14, y, palette.match);
  }
}

/**
 * Drawn by hand, since not every system has a font for the key emoji.
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {string} color
 */
function paintKey(context, x, y, color) {
  context.strokeStyle = color;
  context.lineWidth = 1.5;
  context.stroke(new Path2D(`M${x + 6} ${y}a3 3 0 1 0-6 0a3 3 0 1 0 6 0h8v3.5m-3-3.5v2.5`));
}
