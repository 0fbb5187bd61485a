// The panel beside the picture: what is open, and lists that lead onward.

/** @import { Child } from '../shell/dom.js' */
/** @import { Item } from './model.js' */
import { dotted, h } from '../shell/dom.js';
import { listSection, rowContent, toast } from '../shell/frame.js';
import { iconButton } from '../shell/icons.js';
import { counted, words } from '../shell/preferences.js';
import { swatch } from '../viewer/controls.js';
import { CALL, CONTAINS, INHERITS, POSSIBLE_CALL, USES, linkTo, placeOf } from './model.js';
import { colorOfItem } from './pictures.js';

const FIRST_ROWS = 25;
const MORE_ROWS = 500;

/** @type {Record<string, string | undefined>} */
const KINDS_IN_CHINESE = {
  community: '社区',
  file: '文件',
  module: '模块',
  class: '类',
  struct: '结构体',
  interface: '接口',
  trait: '特征',
  enum: '枚举',
  variant: '枚举值',
  type: '类型',
  function: '函数',
  method: '方法',
  constructor: '构造函数',
  property: '属性',
  macro: '宏',
  variable: '变量',
  constant: '常量',
  section: '章节',
  package: '包',
  symbol: '符号',
};

/**
 * Its kind, and its size or whether it is test code.
 * @param {Item} item
 * @param {number} [size]
 */
export function factsOf(item, size) {
  const kind = words(item.kind, KINDS_IN_CHINESE[item.kind] ?? item.kind);
  return dotted(
    kind,
    item.isTest && words('test', '测试'),
    size !== undefined && counted(size, 'symbol', '个符号'),
  );
}

/**
 * A section whose rows are made only when they are asked for.
 * @param {Child} title
 * @param {{item: Item, detail: Child, color?: number}[]} entries
 */
function pagedSection(title, entries) {
  /** @type {(start: number, length: number) => HTMLElement[]} */
  const rows = (start, length) => {
    const made = entries
      .slice(start, start + length)
      .map(({ item, detail, color = colorOfItem(item) }) =>
        h(
          'a',
          { class: 'row', href: linkTo(item), title: item.name },
          rowContent(swatch(color), item.name, detail),
        ),
      );
    const left = entries.length - start - made.length;
    if (left === 0) return made;
    const onclick = () => {
      const next = rows(start + length, MORE_ROWS);
      more.replaceWith(...next);
      next[0].focus();
    };
    const more = h('button', { class: 'more', onclick }, words(`${left} more`, `还有 ${left} 项`));
    return [...made, more];
  };
  return listSection(title, rows(0, FIRST_ROWS), entries.length);
}

/**
 * The other ends of some links, each with the first site.
 * @param {Child} title
 * @param {Item} item
 * @param {'source' | 'target'} far
 * @param {number} relation
 */
function linkSection(title, item, far, relation) {
  const links = (far === 'source' ? item.incoming : item.outgoing).filter(
    (link) => link.relation === relation,
  );
  const entries = [...Map.groupBy(links, (link) => link[far])].map(([other, sites]) => {
    const place =
      far === 'source' ? placeOf(other, Math.min(...sites.map((site) => site.line))) : placeOf(other);
    return { item: other, detail: placeText(sites.length > 1 ? `${place} ×${sites.length}` : place) };
  });
  entries.sort(
    (a, b) =>
      +a.item.isTest - +b.item.isTest || a.item.path.localeCompare(b.item.path) || a.item.line - b.item.line,
  );
  return pagedSection(title, entries);
}

/**
 * A path that is cut at its start when it is too long, since the end says more.
 * @param {string} place
 */
export function placeText(place) {
  return place && h('span', { class: 'place', title: place }, h('bdi', { dir: 'ltr' }, place));
}

/** @param {Item} item */
function heading(item) {
  const place = item.kind === 'file' ? item.path : placeOf(item);
  const copy = async () => {
    const isCopied = await navigator.clipboard?.writeText(place).then(
      () => true,
      () => false,
    );
    toast(
      isCopied
        ? words('Copied', '已复制')
        : words('The browser allows no copying here', '浏览器不允许在此复制'),
    );
  };
  return [
    h('div', { class: 'meta' }, swatch(colorOfItem(item)), h('span', {}, factsOf(item))),
    h('h2', {}, item.name),
    place &&
      h(
        'div',
        { class: 'where' },
        h('code', {}, place),
        iconButton('copy', words('Copy location', '复制位置'), copy),
      ),
    item.signature && h('pre', {}, item.signature),
    item.doc && h('p', {}, item.doc),
  ];
}

/**
 * @param {Item | null} item Null for the whole project.
 * @param {import('./pictures.js').Picture} picture
 * @returns {Child}
 */
export function panelFor(item, { sizes, nodes }) {
  const parts = [...sizes].map(([part, size], at) => ({
    item: part,
    color: nodes[at]?.color,
    detail:
      item?.kind === 'file'
        ? dotted(factsOf(part), `${item.name}:${part.line}`)
        : item
          ? placeText(part.path)
          : dotted(counted(size, 'symbol', '个符号'), part.path),
  }));
  if (!item) {
    const hint = words(
      'Each dot is a community: code that is closely linked. Open one to see its files.',
      '每个圆点是一个社区，即一组联系紧密的代码。打开它可查看其中的文件。',
    );
    return [h('p', {}, hint), pagedSection(words('Communities', '社区'), parts)];
  }
  return [
    heading(item),
    pagedSection(item.kind === 'community' ? words('Files', '文件') : words('Symbols', '符号'), parts),
    linkSection(words('Callers', '调用方'), item, 'source', CALL),
    linkSection(words('Callees', '被调用方'), item, 'target', CALL),
    linkSection(
      words('Possible callers, by name only', '可能的调用方（仅按名称）'),
      item,
      'source',
      POSSIBLE_CALL,
    ),
    linkSection(
      words('Possible callees, by name only', '可能的被调用方（仅按名称）'),
      item,
      'target',
      POSSIBLE_CALL,
    ),
    linkSection(words('Extends or overrides', '继承或重写'), item, 'target', INHERITS),
    linkSection(words('Extended or overridden by', '被继承或重写'), item, 'source', INHERITS),
    linkSection(words('Members', '成员'), item, 'target', CONTAINS),
    linkSection(words('Used by', '被引用'), item, 'source', USES),
    linkSection(words('Uses', '引用'), item, 'target', USES),
  ];
}
