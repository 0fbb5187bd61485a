// The force-directed layout: springs on the edges, repulsion between all nodes, and a pull to the middle.

/** @import { Scene } from './scene.js' */
import { Repulsion } from './repulsion.js';

const COLD = 0.005;
const GRAVITY = 0.05;
const INERTIA = 0.6;

export class Forces {
  /** Scales every force, and falls with each step. */
  heat = 0;

  /**
   * @param {Scene} scene
   * @param {{spacing: number, aspect: number, steps: number}} options `steps` is the length of a whole run.
   */
  constructor(scene, { spacing, aspect, steps }) {
    const { from, to, count } = scene;
    this.scene = scene;
    this.cooling = COLD ** (1 / steps);
    // A wide screen gets a wide graph.
    this.squeeze = Math.min(1.5, Math.max(0.7, aspect)) ** 0.4;
    this.vx = new Float32Array(count);
    this.vy = new Float32Array(count);
    /** The nodes that must not move. */
    this.held = new Uint8Array(count);
    const radius = scene.halfWidth.map((half, at) =>
      scene.nodes[at].card ? Math.hypot(half, scene.halfHeight[at]) : half,
    );
    // Large nodes claim room for their labels, and unlinked ones little, or they would fill the picture.
    const mass = radius.map(
      (size, node) => Math.min(4, size / 5.5) * (scene.degree(node) || !from.length ? 1 : 0.35),
    );
    this.repulsion = new Repulsion(scene.x, scene.y, radius, mass);
    /** What no spring ties to the main body needs more gravity, or it would drift far out. */
    this.weight = Float32Array.from(scene.walk(scene.byDegree().slice(0, 1)).layer, (layer) =>
      layer < 0 ? 1.45 : 1,
    );
    // More edges pull harder, and need more push to stay open.
    this.charge = spacing * spacing * 0.05 * Math.min(3, Math.max(1, from.length / count));
    this.length = new Float32Array(from.length);
    this.stiffness = new Float32Array(from.length);
    /** How much of a spring's pull moves its target: the end with fewer edges yields. */
    this.share = new Float32Array(from.length);
    from.forEach((source, edge) => {
      const here = scene.degree(source),
        there = scene.degree(to[edge]);
      this.length[edge] = spacing + radius[source] + radius[to[edge]];
      this.stiffness[edge] = source === to[edge] ? 0 : 1 / Math.min(here, there);
      this.share[edge] = here / (here + there);
    });
  }

  /** Moves the nodes once, and says whether they are still moving. */
  step() {
    const { scene, vx, vy, held, heat, length, stiffness, share, weight } = this;
    const { x, y, from, to, count } = scene;
    if (heat < COLD || count === 0) return false;
    for (let edge = 0; edge < from.length; edge++) {
      const a = from[edge],
        b = to[edge];
      const dx = x[b] + vx[b] - x[a] - vx[a],
        dy = y[b] + vy[b] - y[a] - vy[a];
      const pull = (1 - length[edge] / (Math.sqrt(dx * dx + dy * dy) + 0.01)) * stiffness[edge] * heat;
      vx[b] -= dx * pull * share[edge];
      vy[b] -= dy * pull * share[edge];
      vx[a] += dx * pull * (1 - share[edge]);
      vy[a] += dy * pull * (1 - share[edge]);
    }
    this.repulsion.apply(vx, vy, this.charge * heat);
    const pullX = (GRAVITY * heat) / this.squeeze,
      pullY = GRAVITY * heat * this.squeeze;
    for (let node = 0; node < count; node++) {
      const inertia = held[node] ? 0 : INERTIA;
      x[node] += vx[node] = (vx[node] - x[node] * pullX * weight[node]) * inertia;
      y[node] += vy[node] = (vy[node] - y[node] * pullY * weight[node]) * inertia;
    }
    this.heat *= this.cooling;
    return true;
  }
}
