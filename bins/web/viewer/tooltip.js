// The details of what is pointed at. A screen reader reads them out as the keyboard's cursor moves.

/** @import { Child } from '../shell/dom.js' */
import { fill, h } from '../shell/dom.js';

const TOOLTIP_MARGIN = 8;
/** Roughly how far a label reaches from its node. */
const LABEL_REACH = { x: 40, y: 22 };

export class Tooltip {
  element = h('div', { class: 'tooltip', role: 'status' });

  /**
   * Shows it near a point, where it hides the fewest of some other points.
   * @param {Child} content
   * @param {{x: number, y: number, clearance: number}} at
   * @param {{x: number, y: number}[]} avoided
   * @param {{width: number, height: number}} area
   */
  show(content, { x, y, clearance }, avoided, area) {
    fill(this.element, content);
    const { offsetWidth: width, offsetHeight: height } = this.element;
    /** @type {(value: number, room: number) => number} */
    const inside = (value, room) =>
      Math.round(Math.max(TOOLTIP_MARGIN, Math.min(value, room - TOOLTIP_MARGIN)));
    const places = [14, 60, 120].flatMap((gap, remoteness) =>
      [x + clearance + gap, x - clearance - gap - width].flatMap((wishedLeft) =>
        [y - height - 24, y + 34, y - height / 2].map((wishedTop) => {
          const left = inside(wishedLeft, area.width - width),
            top = inside(wishedTop, area.height - height);
          /** @param {{x: number, y: number}} point */
          const hides = (point) =>
            Math.abs(point.x - left - width / 2) < width / 2 + LABEL_REACH.x &&
            Math.abs(point.y - top - height / 2) < height / 2 + LABEL_REACH.y;
          const share = avoided.filter(hides).length / (avoided.length || 1);
          return { left, top, cost: share + (hides({ x, y }) ? 1 : 0) + remoteness * 0.08 };
        }),
      ),
    );
    const { left, top } = places.reduce((best, place) => (place.cost < best.cost ? place : best));
    this.element.style.translate = `${left}px ${top}px`;
  }

  hide() {
    this.element.replaceChildren();
  }
}
