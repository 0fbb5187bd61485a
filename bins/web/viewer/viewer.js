// The <graph-viewer> element. A page gives it a graph and hears what the user chooses.

/** @import { Child } from '../shell/dom.js' */
/** @import { Change, Layout } from './motion.js' */
/** @import { EdgeSpec, GraphSpec } from './scene.js' */
import { fill, h } from '../shell/dom.js';
import { onPreferences } from '../shell/preferences.js';
import { Camera } from './camera.js';
import { KEY_HELP, buildControls } from './controls.js';
import { Emphasis } from './emphasis.js';
import { listenForGestures } from './gestures.js';
import { Motion } from './motion.js';
import { Painter } from './painter.js';
import { readPalette } from './palette.js';
import { edgeAt, nodeAt, nodeTowards } from './picking.js';
import { Scene } from './scene.js';
import { Tooltip } from './tooltip.js';

/**
 * @typedef {object} ViewerOptions
 * @property {(id: string) => Child} describeNode
 * @property {(edge: EdgeSpec) => Child} [describeEdge] Without it, edges cannot be pointed at.
 * @property {(id: string) => void} open Called for a click or Enter on a node.
 * @property {(edge: EdgeSpec) => void} [openEdge] Called for a click or Enter on an edge.
 * @property {() => void} [dismiss] Called for a click on nothing.
 * @property {(depth: number) => void} [onDepth] Called when the user has chosen how many layers to see.
 * @property {number} [leastZoom] A picture of cards opens no smaller, even if it then does not fit.
 * @property {boolean} [lite] No edge labels, a short layout, and a drag that moves one node only.
 * @property {boolean} [sharesWheel] For a viewer inside a page that scrolls.
 */

/** The time in which a glide or a fade covers two thirds of its way. */
const EASING_MS = 70;
/** Beyond this many pixels a sharp screen is painted coarser, though never below its CSS size. */
const MAX_RASTER_PIXELS = 3e6;

export class Viewer extends HTMLElement {
  /** @type {Layout} */
  layout = 'force';
  /** How many layers around the selection are shown; 0 for the whole graph. */
  depth = 0;
  /** @type {string | null} */
  selected = null;
  camera = new Camera();
  /** Whether nothing is moving or waiting to be painted. */
  isResting = true;

  #options;
  #canvas = h('canvas', { tabindex: '0', role: 'application', 'aria-label': KEY_HELP });
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d', { alpha: false }));
  #legend = h('div', { class: 'legend' });
  #tooltip = new Tooltip();
  #controls = buildControls(this);
  #motion = new Motion();
  #whole = new Scene({ nodes: [], edges: [] });
  #scene = this.#whole;
  #emphasis = new Emphasis(this.#scene);
  #palette = readPalette(document.body);
  #painter = this.#newPainter(false);
  /** @type {Set<string> | null} */
  #matches = null;
  /** Whether the view keeps fitting the graph, as it does until the user moves it. */
  #follows = true;
  /** The zoom below which it does not follow, until the user asks to see everything. */
  #leastZoom = 0;
  #lastFrame = 0;

  /** @param {ViewerOptions} options */
  constructor(options) {
    super();
    this.#options = options;
    this.append(this.#canvas, ...this.#controls.elements, this.#legend, this.#tooltip.element);
    this.#listen();
    new ResizeObserver(() => this.#measure() && this.#paint()).observe(this);
    onPreferences(() => {
      this.#palette = readPalette(document.body);
      this.#wake();
    });
  }

  /** The ids of the nodes that are in the picture. */
  get shown() {
    return this.#scene.nodes.map((node) => node.id);
  }

  /** The labels that are in the picture, with their boxes. */
  get labels() {
    return this.#painter.labels.placed;
  }

  /**
   * Shows another graph, from scratch.
   * @param {GraphSpec} graph
   * @param {{layout?: Layout, depth?: number, selected?: string | null}} [view]
   */
  show(graph, { layout = this.layout, depth = this.depth, selected = null } = {}) {
    Object.assign(this, { layout, depth, selected });
    this.#whole = new Scene(graph);
    this.#rebuild('fresh');
  }

  /**
   * Shows a later state of the same graph. Nodes keep their positions, and the view stays.
   * @param {GraphSpec} graph
   */
  update(graph) {
    const wasEmpty = this.#whole.count === 0;
    this.#whole = new Scene(graph);
    this.#rebuild(wasEmpty ? 'fresh' : 'keep');
  }

  /**
   * Marks a node, and makes it the centre of a local view.
   * @param {string | null} id
   */
  select(id) {
    if (id === this.selected) return;
    this.selected = id;
    if (this.depth) return this.#rebuild('relax');
    this.#emphasize();
    this.#reveal(this.#scene.find(id));
  }

  /**
   * Dims all but these nodes; null ends that.
   * @param {Iterable<string> | null} ids
   */
  highlight(ids) {
    this.#matches = ids && new Set(ids);
    this.#emphasize();
  }

  /** @param {Layout} layout */
  setLayout(layout) {
    this.layout = layout;
    this.#rebuild('relax');
  }

  /**
   * Without a selection, a local view is around the most linked node.
   * @param {number} depth
   */
  setDepth(depth) {
    this.depth = depth;
    if (depth && this.#whole.find(this.selected) < 0)
      this.selected = this.#whole.nodes[this.#whole.byDegree()[0]]?.id ?? null;
    this.#rebuild('relax');
    this.#options.onDepth?.(depth);
  }

  /** @param {Child} entries */
  setLegend(entries) {
    fill(this.#legend, entries);
  }

  fit(leastZoom = 0) {
    this.#leastZoom = leastZoom;
    this.#follows = true;
    this.#aim();
    this.#wake();
  }

  /**
   * @param {number} factor
   * @param {number} [x] The point that stays still; the middle by default.
   * @param {number} [y]
   */
  zoomBy(factor, x, y) {
    this.camera.goal = this.camera.zoomed(factor, x, y);
    this.#takeOver();
  }

  /**
   * Where a node is, in pixels from the viewer's corner.
   * @param {string} id
   */
  locate(id) {
    const node = this.#scene.find(id);
    return node < 0
      ? null
      : { x: this.camera.screenX(this.#scene.x[node]), y: this.camera.screenY(this.#scene.y[node]) };
  }

  /** @param {boolean} edgeLabels */
  #newPainter(edgeLabels) {
    return new Painter(this.#context, this.#scene, {
      camera: this.camera,
      font: this.#palette.font,
      edgeLabels,
    });
  }

  /** @param {Change} change */
  #rebuild(change) {
    const { lite = false } = this.#options,
      centre = this.#whole.find(this.selected);
    const scene = (this.#scene =
      this.depth && centre >= 0 ? this.#whole.around(centre, this.depth) : this.#whole);
    this.#emphasis = new Emphasis(scene);
    this.#painter = this.#newPainter(!lite);
    this.#tooltip.hide();
    this.#measure();
    const { layout, camera } = this,
      { labelWidth } = this.#painter;
    const aspect = camera.width / camera.height;
    this.#motion.arrange(scene, {
      layout,
      change,
      root: scene.find(this.selected),
      aspect,
      width: camera.width,
      labelWidth,
      lite,
    });
    if (change === 'keep') this.#follows &&= camera.goal !== null;
    else this.fit(this.#options.leastZoom);
    if (change === 'fresh' && camera.goal) camera.jump(camera.goal);
    this.#controls.update();
    this.#emphasize();
    this.#emphasis.advance(1);
  }

  #emphasize() {
    const scene = this.#scene,
      emphasis = this.#emphasis;
    emphasis.selected = scene.find(this.selected);
    emphasis.isLocal = scene !== this.#whole;
    emphasis.matches =
      this.#matches && new Set([...this.#matches].map((id) => scene.find(id)).filter((node) => node >= 0));
    emphasis.retarget();
    this.#wake();
  }

  /** Follows the element's size, and says whether it has one. */
  #measure() {
    const { clientWidth: width, clientHeight: height, camera } = this;
    if (!width || !height) return false;
    const most = this.#painter.raster
      ? Math.max(1, Math.sqrt(MAX_RASTER_PIXELS / (width * height)))
      : Infinity;
    const scale = Math.min(devicePixelRatio, most),
      canvas = this.#canvas;
    const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
    if (size.width !== canvas.width || size.height !== canvas.height) Object.assign(canvas, size);
    if (width === camera.width && height === camera.height) return true;
    Object.assign(camera, { width, height });
    this.#aim();
    if (camera.goal) camera.jump(camera.goal);
    return true;
  }

  #aim() {
    const bounds = this.#follows && this.#motion.bounds();
    if (!bounds) return;
    const { camera } = this;
    const ofCards = this.#painter.faces.some(Boolean);
    camera.goal = camera.fitting(bounds, ofCards);
    if (!ofCards || camera.goal.zoom >= this.#leastZoom) return;
    const centre = this.#scene.find(this.selected);
    const focus = centre < 0 ? { x: bounds.left, y: camera.goal.y } : { x: this.#scene.x[centre], y: this.#scene.y[centre] };
    camera.goal = camera.near(focus, bounds, this.#leastZoom);
  }

  #takeOver() {
    this.#follows = false;
    this.#tooltip.hide();
    this.#wake();
  }

  /**
   * Brings a node on the screen if it is not.
   * @param {number} node
   */
  #reveal(node) {
    const { camera } = this,
      { x, y } = this.#scene;
    if (node < 0) return false;
    const off = Math.max(
      Math.abs(camera.screenX(x[node]) / camera.width - 0.5),
      Math.abs(camera.screenY(y[node]) / camera.height - 0.5),
    );
    if (off < 0.46) return false;
    camera.goal = { x: x[node], y: y[node], zoom: camera.zoom };
    this.#takeOver();
    return true;
  }

  #wake() {
    if (!this.isResting) return;
    this.isResting = false;
    this.#lastFrame = performance.now() - 16;
    requestAnimationFrame(() => this.#frame());
  }

  #frame() {
    const now = performance.now(),
      isInstant = matchMedia('(prefers-reduced-motion: reduce)').matches;
    const share = isInstant ? 1 : 1 - Math.exp((this.#lastFrame - now) / EASING_MS);
    this.#lastFrame = now;
    const isMoving = this.#motion.step(share);
    if (isMoving) this.#aim();
    const busy = [isMoving, this.camera.advance(share), this.#emphasis.advance(share)];
    this.#paint();
    this.isResting = !busy.includes(true);
    if (!this.isResting) requestAnimationFrame(() => this.#frame());
  }

  #paint() {
    this.#painter.paint(this.#palette, this.#emphasis);
  }

  /**
   * Points at a node, an edge or nothing, and shows its details.
   * @param {number} node
   * @param {number} edge
   * @param {{x: number, y: number}} [at] Where the details go; beside the node by default.
   */
  #point(node, edge = -1, at = undefined) {
    const emphasis = this.#emphasis,
      scene = this.#scene,
      { projection } = this.#painter;
    if (node === emphasis.pointed && edge === emphasis.pointedEdge) return;
    Object.assign(emphasis, { pointed: node, pointedEdge: edge });
    this.#canvas.classList.toggle('pointing', node >= 0);
    this.#emphasize();
    if (node < 0 && edge < 0) return this.#tooltip.hide();
    const content =
      edge >= 0
        ? this.#options.describeEdge?.(scene.edges[edge])
        : this.#options.describeNode(scene.nodes[node].id);
    const place = {
      x: projection.x[node],
      y: projection.y[node],
      clearance: projection.halfWidth[node] ?? 0,
      ...at,
    };
    const neighbours = emphasis.leaders.map((near) => ({ x: projection.x[near], y: projection.y[near] }));
    this.#tooltip.show(content, place, neighbours, this.camera);
  }

  #listen() {
    const { open, openEdge, dismiss, describeEdge, sharesWheel = false } = this.#options;
    /** @type {(x: number, y: number) => void} */
    const hover = (x, y) => {
      const node = nodeAt(this.#painter.projection, x, y);
      if (node >= 0 || !describeEdge) this.#point(node);
      else this.#point(-1, edgeAt(this.#painter.projection, x, y), { x, y });
    };
    /** @type {import('./gestures.js').Intentions} */
    const intentions = {
      pick: (x, y) => this.#scene.nodes[nodeAt(this.#painter.projection, x, y)]?.id ?? null,
      hover,
      leave: () => this.#point(-1),
      fit: () => this.fit(),
      zoom: (factor, x, y) => this.zoomBy(factor, x, y),
      depth: (depth) => this.setDepth(depth),
      drag: (id, dx, dy) => {
        const { camera } = this,
          node = this.#scene.find(id);
        if (camera.goal && !this.#follows) camera.jump(camera.goal);
        camera.goal = null;
        if (node < 0) camera.pan(dx, dy);
        else this.#motion.drag(node, dx / camera.zoom, dy / camera.zoom);
        this.#takeOver();
      },
      tap: (id, x, y) => {
        hover(x, y);
        if (id !== null) open(id);
        else if (this.#emphasis.pointedEdge < 0) dismiss?.();
        else openEdge?.(this.#scene.edges[this.#emphasis.pointedEdge]);
      },
      step: (dx, dy) => {
        const { pointed, selected } = this.#emphasis,
          start = selected >= 0 ? selected : (this.#scene.bySize[0] ?? -1);
        const node = pointed < 0 ? start : nodeTowards(this.#painter.projection, pointed, dx, dy);
        if (node < 0) return;
        this.#point(
          node,
          -1,
          this.#reveal(node) ? { x: this.camera.width / 2, y: this.camera.height / 2 } : undefined,
        );
      },
      nextEdge: () => {
        const { pointed, pointedEdge } = this.#emphasis,
          edges = this.#scene.incident[pointed];
        if (describeEdge && edges) this.#point(pointed, edges[edges.indexOf(pointedEdge) + 1] ?? -1);
      },
      enter: () => {
        const node = this.#scene.nodes[this.#emphasis.pointed];
        const edge = this.#scene.edges[this.#emphasis.pointedEdge];
        if (edge && openEdge) openEdge(edge);
        else if (node) open(node.id);
      },
    };
    listenForGestures(this.#canvas, intentions, sharesWheel);
  }
}

customElements.define('graph-viewer', Viewer);
