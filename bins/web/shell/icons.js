// Line icons on a grid of 16.

/** @import { Phrase } from './preferences.js' */
import { h } from './dom.js';

/** @type {(x: number, y: number, radius: number) => string} */
const circle = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const ICONS = {
  close: 'M4 4l8 8M12 4l-8 8',
  code: 'M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5',
  copy: 'M6 6h7.5v7.5H6zM10 6V2.5H2.5V10H6',
  expand: 'M4.5 6L8 2.5 11.5 6M4.5 10L8 13.5l3.5-3.5',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  force: `${circle(4, 11.5, 2)}${circle(7, 3.8, 1.6)}${circle(12.3, 9.5, 1.6)}M4.8 9.5l1.6-4.1M6 11l4.6-1.1M8.2 5l3 3.2`,
  key: `${circle(4.5, 8, 3)}M7.5 8h7v3M11.5 8v2.2`,
  layered: 'M1.5 6.5h4v3h-4zM10.5 2h4v3h-4zM10.5 11h4v3h-4zM5.5 8H8M10.5 3.5H8v9h2.5',
  merge: 'M3.5 2.5v2L8 9v4.5M12.5 2.5v2L8 9M5.5 11L8 13.5l2.5-2.5',
  minus: 'M3.5 8h9',
  pencil: 'M2.5 13.5l.7-3L11 2.7 13.3 5l-7.8 7.8z',
  plus: 'M3.5 8h9M8 3.5v9',
  search: `${circle(7, 7, 4.5)}M10.4 10.4l3.4 3.4`,
  theme: `${circle(8, 8, 5.75)}M8 2.25v11.5M8 5.5l2.4-2.4M8 9l4.5-4.5M8 12.5l5.6-5.6`,
  trash: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9M6.7 7v4M9.3 7v4',
  undo: 'M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7',
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ['svg', 'path'].map((tag) =>
    document.createElementNS('http://www.w3.org/2000/svg', tag),
  );
  path.setAttribute('d', ICONS[name]);
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('aria-hidden', 'true');
  svg.append(path);
  return svg;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {Phrase} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h(
    'button',
    { type: 'button', class: 'icon', title: label, 'aria-label': label, onclick },
    icon(name),
  );
}
