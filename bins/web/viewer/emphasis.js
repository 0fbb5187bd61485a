// What stands out: the selection, what is pointed at, and what a search matches.

/** @import { Scene } from './scene.js' */

const DIMMED = 0.16;
/** In a local view, by distance from the selection. */
const LAYER_OPACITY = [1, 1, 0.8, 0.62, 0.5, 0.42];

export class Emphasis {
  selected = -1;
  /** The node under the pointer or the keyboard's cursor. */
  pointed = -1;
  pointedEdge = -1;
  /** @type {Set<number> | null} */
  matches = null;
  isLocal = false;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.opacity = new Float32Array(scene.count).fill(1);
    this.goal = this.opacity.slice();
  }

  /** The node whose edges are lit, or -1. */
  get centre() {
    return this.pointed >= 0 ? this.pointed : this.matches ? -1 : this.selected;
  }

  /** The edges to paint in the accent colour. */
  get litEdges() {
    return this.pointedEdge >= 0 ? [this.pointedEdge] : (this.scene.incident[this.centre] ?? []);
  }

  /** The nodes whose labels come first, most important first. */
  get leaders() {
    const { scene } = this;
    // Where nothing is dimmed, the selection's neighbours would take every label from the landmarks.
    const isFocused = this.pointed >= 0 || this.pointedEdge >= 0 || this.isLocal;
    const ends = (isFocused ? this.litEdges : []).flatMap((edge) => [scene.from[edge], scene.to[edge]]);
    const near = [...new Set(ends)].sort((a, b) => scene.halfWidth[b] - scene.halfWidth[a]);
    return [this.pointed, this.selected, ...near, ...(this.matches ?? [])].filter((node) => node >= 0);
  }

  /** Call after changing a field. */
  retarget() {
    const { scene, goal } = this;
    if (this.pointed >= 0 || this.matches) {
      goal.fill(DIMMED);
      for (const node of this.pointed >= 0 ? scene.walk([this.pointed], 1).order : (this.matches ?? []))
        goal[node] = 1;
    } else if (this.isLocal && this.selected >= 0) {
      scene.walk([this.selected]).layer.forEach((layer, node) => (goal[node] = LAYER_OPACITY[layer] ?? 1));
    } else {
      goal.fill(1);
    }
  }

  /**
   * Fades by a frame, and says whether there is more to fade.
   * @param {number} share
   */
  advance(share) {
    const { opacity, goal } = this;
    let fading = false;
    for (let node = 0; node < opacity.length; node++) {
      const left = (goal[node] - opacity[node]) * (1 - share);
      const isDone = Math.abs(left) < 0.01;
      opacity[node] = isDone ? goal[node] : goal[node] - left;
      fading ||= !isDone;
    }
    return fading;
  }
}
