// Colours and fonts. Those that depend on the theme come from the style sheet.

/** The first four are the wiki's categories. Each reads on both backgrounds. */
const NODE_COLORS = [
  '#5b8def',
  '#d99545',
  '#39a67a',
  '#b56bd6',
  '#e0697a',
  '#3aaec4',
  '#a3a83f',
  '#8079e8',
  '#e07b4f',
  '#d470b0',
  '#62b356',
  '#b08968',
];
const NO_COLOR = '#8d93a1';

/** @param {number} index Negative for grey. */
export function colorOf(index) {
  return index < 0 ? NO_COLOR : NODE_COLORS[index % NODE_COLORS.length];
}

/** @typedef {ReturnType<typeof readPalette>} Palette */

/** @param {Element} element */
export function readPalette(element) {
  const style = getComputedStyle(element);
  const color = (/** @type {string} */ name) => style.getPropertyValue(name).trim();
  return {
    canvas: color('--canvas'),
    surface: color('--surface'),
    text: color('--text'),
    label: color('--label'),
    muted: color('--muted'),
    edge: color('--edge'),
    accent: color('--accent'),
    match: color('--match'),
    font: style.fontFamily,
  };
}

/**
 * A text cut to a width, in the context's font.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} most
 */
export function fitText(context, text, most) {
  const characters = [...text.slice(0, 200).replace(/\s+/g, ' ')];
  let shown = characters.join(''),
    width = context.measureText(shown).width;
  while (width > most && characters.length > 1) {
    characters.length = Math.max(
      1,
      Math.min(characters.length - 1, Math.floor((characters.length * most) / width)),
    );
    shown = `${characters.join('').trimEnd()}…`;
    width = context.measureText(shown).width;
  }
  return { text: shown, width };
}
