// Every node pushes every other away, in O(n log n).
//
// It is Barnes-Hut on a k-d tree, walked once per leaf and not once per node: distant cells push a whole
// leaf alike, and only neighbouring leaves are taken pair by pair.

const LEAF_SIZE = 8;
/** A cell is distant beyond this many times the sum of its radius and the leaf's. */
const DISTANT = 1.15;
const COLLISION_GAP = 6;

export class Repulsion {
  /**
   * @param {Float32Array} x
   * @param {Float32Array} y
   * @param {Float32Array} radius
   * @param {Float32Array} mass How hard each node pushes.
   */
  constructor(x, y, radius, mass) {
    this.mass = mass;
    this.x = x;
    this.y = y;
    this.radius = radius;
    this.order = Int32Array.from(x.keys());
    // The cells in preorder. Each owns order[first..end], and `skip` is the cell after its subtree.
    const most = 2 * x.length;
    this.first = new Int32Array(most);
    this.end = new Int32Array(most);
    this.skip = new Int32Array(most);
    this.centreX = new Float32Array(most);
    this.centreY = new Float32Array(most);
    this.cellMass = new Float32Array(most);
    this.reach = new Float32Array(most);
    this.cells = 0;
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #build(first, end) {
    const { x, y, order, radius, mass } = this;
    const cell = this.cells++;
    let left = Infinity,
      right = -Infinity,
      top = Infinity,
      bottom = -Infinity;
    let total = 0,
      sumX = 0,
      sumY = 0,
      widest = 0;
    for (let at = first; at < end; at++) {
      const node = order[at],
        px = x[node],
        py = y[node];
      total += mass[node];
      sumX += px * mass[node];
      sumY += py * mass[node];
      if (px < left) left = px;
      if (px > right) right = px;
      if (py < top) top = py;
      if (py > bottom) bottom = py;
      if (radius[node] > widest) widest = radius[node];
    }
    const width = right - left,
      height = bottom - top;
    this.first[cell] = first;
    this.end[cell] = end;
    this.cellMass[cell] = total;
    this.centreX[cell] = sumX / total;
    this.centreY[cell] = sumY / total;
    this.reach[cell] = Math.sqrt(width * width + height * height) / 2 + widest;
    if (end - first > LEAF_SIZE) {
      const axis = width > height ? x : y;
      const pivot = width > height ? (left + right) / 2 : (top + bottom) / 2;
      let middle = first;
      for (let at = first; at < end; at++) {
        const node = order[at];
        if (axis[node] >= pivot) continue;
        order[at] = order[middle];
        order[middle++] = node;
      }
      if (middle === first || middle === end) middle = (first + end) >> 1;
      this.#build(first, middle);
      this.#build(middle, end);
    }
    this.skip[cell] = this.cells;
  }

  /**
   * Adds a push that falls with distance to each velocity, and parts nodes that overlap.
   * @param {Float32Array} vx
   * @param {Float32Array} vy
   * @param {number} strength
   */
  apply(vx, vy, strength) {
    const { x, y, order, first, end, skip, centreX, centreY, cellMass, reach } = this;
    this.cells = 0;
    this.#build(0, order.length);
    for (let leaf = 0; leaf < this.cells; leaf++) {
      if (skip[leaf] !== leaf + 1) continue;
      // The distant field at the leaf's centre, and its gradient there.
      let farX = 0,
        farY = 0,
        stretch = 0,
        shear = 0;
      for (let cell = 0; cell < this.cells;) {
        const dx = centreX[leaf] - centreX[cell],
          dy = centreY[leaf] - centreY[cell];
        const squared = dx * dx + dy * dy,
          near = (reach[leaf] + reach[cell]) * DISTANT;
        if (squared > near * near) {
          const inverse = 1 / squared,
            push = cellMass[cell] * inverse;
          farX += dx * push;
          farY += dy * push;
          stretch += (dy * dy - dx * dx) * push * inverse;
          shear -= 2 * dx * dy * push * inverse;
          cell = skip[cell];
        } else {
          if (skip[cell] === cell + 1) this.#pairs(leaf, cell, vx, vy, strength);
          cell++;
        }
      }
      for (let at = first[leaf]; at < end[leaf]; at++) {
        const node = order[at],
          dx = x[node] - centreX[leaf],
          dy = y[node] - centreY[leaf];
        vx[node] += (farX + stretch * dx + shear * dy) * strength;
        vy[node] += (farY + shear * dx - stretch * dy) * strength;
      }
    }
  }

  /**
   * @param {number} leaf
   * @param {number} other
   * @param {Float32Array} vx
   * @param {Float32Array} vy
   * @param {number} strength
   */
  #pairs(leaf, other, vx, vy, strength) {
    const { x, y, radius, mass, order, first, end } = this;
    for (let at = first[leaf]; at < end[leaf]; at++) {
      const node = order[at],
        px = x[node],
        py = y[node],
        room = radius[node] + COLLISION_GAP;
      let sumX = 0,
        sumY = 0;
      for (let them = first[other]; them < end[other]; them++) {
        if (them === at) continue;
        const next = order[them];
        // Nodes on one spot part in a direction that their numbers decide.
        const dx = px - x[next] || (node - next) * 1e-4,
          dy = py - y[next];
        const squared = dx * dx + dy * dy,
          least = room + radius[next];
        const push =
          squared < least * least
            ? (strength * mass[next]) / (least * least) + (least / Math.sqrt(squared) - 1) * 0.2
            : (strength * mass[next]) / squared;
        sumX += dx * push;
        sumY += dy * push;
      }
      vx[node] += sumX;
      vy[node] += sumY;
    }
  }
}
