// The buttons and the legend that float over the canvas.

/** @import { Child } from '../shell/dom.js' */
/** @import { Viewer } from './viewer.js' */
import { h } from '../shell/dom.js';
import { iconButton } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { colorOf } from './palette.js';

export const KEY_HELP = words(
  'Graph. Arrows move between nodes, Enter opens, E goes through a node’s edges, Shift and arrows pan, + and − zoom, F fits, 1 to 5 show the layers around the selection, 0 shows all.',
  '关系图。方向键在节点间移动，回车打开，E 逐条查看节点的边，Shift 加方向键平移，+ 和 − 缩放，F 适应窗口，1 到 5 显示所选节点周围的层数，0 显示全部。',
);

/** @param {number} color */
export function swatch(color) {
  const dot = h('i', { class: 'swatch' });
  dot.style.background = colorOf(color);
  return dot;
}

/**
 * @param {number} color
 * @param {Child} name
 * @param {number} [count]
 */
export function legendEntry(color, name, count) {
  return h('span', {}, swatch(color), name, count !== undefined && h('small', {}, count.toLocaleString()));
}

/** @param {Viewer} viewer */
export function buildControls(viewer) {
  const layouts = /** @type {const} */ ([
    ['force', words('Force-directed layout', '力导向布局')],
    ['layered', words('Layered layout', '分层布局')],
  ]).map(([layout, name]) => ({ layout, button: iconButton(layout, name, () => viewer.setLayout(layout)) }));
  const depths = [1, 2, 3, 4, 5, 0].map((depth) => {
    const label = depth
      ? words(`${depth} ${depth > 1 ? 'layers' : 'layer'} around the selection`, `所选节点周围 ${depth} 层`)
      : null;
    const attributes = { title: label, 'aria-label': label, onclick: () => viewer.setDepth(depth) };
    return { depth, button: h('button', attributes, depth ? String(depth) : words('All', '全部')) };
  });
  /** @type {(name: ReturnType<typeof words>, ...children: Child[]) => HTMLElement} */
  const group = (name, ...children) =>
    h('div', { class: 'cluster', role: 'group', 'aria-label': name }, children);
  const local = words('Local', '局部');
  return {
    elements: [
      h(
        'div',
        { class: 'corner top' },
        group(
          words('Layout', '布局'),
          layouts.map(({ button }) => button),
        ),
        group(
          local,
          h('span', {}, local),
          depths.map(({ button }) => button),
        ),
      ),
      h(
        'div',
        { class: 'corner bottom' },
        group(
          words('Zoom', '缩放'),
          iconButton('minus', words('Zoom out (−)', '缩小（−）'), () => viewer.zoomBy(1 / 1.5)),
          iconButton('plus', words('Zoom in (+)', '放大（+）'), () => viewer.zoomBy(1.5)),
          iconButton('fit', words('Fit (F)', '适应窗口（F）'), () => viewer.fit()),
        ),
      ),
    ],
    update() {
      for (const { layout, button } of layouts) button.ariaPressed = String(layout === viewer.layout);
      for (const { depth, button } of depths) button.ariaPressed = String(depth === viewer.depth);
    },
  };
}
