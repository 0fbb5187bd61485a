// Turns mouse, touch and keys on the canvas into what they mean.

/**
 * Positions are pixels from the canvas's corner.
 * @typedef {object} Intentions
 * @property {(x: number, y: number) => string | null} pick The id of the node there.
 * @property {(x: number, y: number) => void} hover
 * @property {() => void} leave
 * @property {(id: string | null, dx: number, dy: number) => void} drag A node, or else the view.
 * @property {(factor: number, x?: number, y?: number) => void} zoom
 * @property {(id: string | null, x: number, y: number) => void} tap
 * @property {() => void} fit
 * @property {(dx: number, dy: number) => void} step Moves the keyboard's cursor.
 * @property {() => void} enter
 * @property {() => void} nextEdge
 * @property {(depth: number) => void} depth
 */

const TAP_SLACK = 4;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Intentions} intend
 * @param {boolean} sharesWheel Whether the wheel scrolls a surrounding page until the canvas is clicked.
 */
export function listenForGestures(canvas, intend, sharesWheel) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  /** @type {string | null} */
  let grabbed = null;
  let hasMoved = false,
    blankTaps = 0;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    hasMoved = pressed.size > 1;
    grabbed = hasMoved ? null : intend.pick(event.offsetX, event.offsetY);
  });
  canvas.addEventListener('pointermove', ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pressed.get(pointerId);
    if (!last) return intend.hover(x, y);
    hasMoved ||= Math.hypot(x - last.x, y - last.y) > TAP_SLACK;
    if (!hasMoved) return;
    const other = [...pressed.values()].find((finger) => finger !== last);
    intend.drag(grabbed, (x - last.x) / pressed.size, (y - last.y) / pressed.size);
    if (other) {
      const before = Math.hypot(last.x - other.x, last.y - other.y) || 1;
      intend.zoom(Math.hypot(x - other.x, y - other.y) / before, (x + other.x) / 2, (y + other.y) / 2);
    }
    pressed.set(pointerId, { x, y });
  });
  canvas.addEventListener('pointerup', (event) => {
    if (!pressed.delete(event.pointerId) || hasMoved) return;
    blankTaps = grabbed === null ? blankTaps + 1 : 0;
    intend.tap(grabbed, event.offsetX, event.offsetY);
  });
  canvas.addEventListener('pointercancel', (event) => pressed.delete(event.pointerId));
  canvas.addEventListener('pointerleave', (event) => event.pointerType !== 'touch' && intend.leave());
  canvas.addEventListener('blur', intend.leave);
  canvas.addEventListener('dblclick', () => blankTaps > 1 && intend.fit());
  canvas.addEventListener(
    'wheel',
    (event) => {
      if (sharesWheel && !event.ctrlKey && !(document.hasFocus() && document.activeElement === canvas))
        return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      // A trackpad's pinch arrives as small steps with Ctrl.
      const exponent = Math.max(-0.5, Math.min(0.5, -pixels * (event.ctrlKey ? 0.01 : 0.002)));
      intend.zoom(Math.exp(exponent), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
  canvas.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event,
      arrow = ARROWS[key];
    if (arrow && event.shiftKey) intend.drag(null, -60 * arrow[0], -60 * arrow[1]);
    else if (arrow) intend.step(...arrow);
    else if (key === '+' || key === '=') intend.zoom(1.3);
    else if (key === '-') intend.zoom(1 / 1.3);
    else if (/^f$/i.test(key)) intend.fit();
    else if (/^e$/i.test(key)) intend.nextEdge();
    else if (/^[0-5]$/.test(key)) intend.depth(Number(key));
    else if (key === 'Enter' || key === ' ') intend.enter();
    else if (key === 'Escape') intend.leave();
    else return;
    event.preventDefault();
  });
}
