// The details of what is pointed at. A screen reader reads them out as the keyboard's cursor moves.

/** @import { Child } from '../shell/dom.js' */
import { fill, h } from '../shell/dom.js';

export class Tooltip {
  element = h('div', { class: 'tooltip', role: 'status' });

  /**
   * Shows it beside a point, on the side that has room.
   * @param {Child} content
   * @param {{x: number, y: number, clearance: number}} at
   * @param {{width: number, height: number}} area
   */
  show(content, { x, y, clearance }, { width, height }) {
    const { element } = this;
    fill(element, content);
    const { offsetWidth, offsetHeight } = element, gap = clearance + 14;
    const left = x + gap + offsetWidth < width - 8 ? x + gap : x - gap - offsetWidth;
    const top = y - offsetHeight - 12 > 8 ? y - offsetHeight - 12 : Math.min(y + 34, height - offsetHeight - 8);
    element.style.translate = `${Math.round(Math.max(8, left))}px ${Math.round(Math.max(8, top))}px`;
  }

  hide() {
    this.element.replaceChildren();
  }
}
