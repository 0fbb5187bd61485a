// The properties of the selected node or edge, whole, to be read and copied.

/** @import { Child } from '../shell/dom.js' */
/** @import { Details } from './main.js' */
import { fill, h } from '../shell/dom.js';
import { copy } from '../shell/frame.js';
import { icon, iconButton } from '../shell/icons.js';
import { words } from '../shell/preferences.js';

export class Panel {
  element = h('aside', { class: 'details', tabindex: '-1', hidden: true, 'aria-label': words('Properties', '属性') });
  #onClose;

  /** @param {() => void} onClose Called when the user closes it. */
  constructor(onClose) {
    this.#onClose = onClose;
    this.element.addEventListener('keydown', (event) => event.key === 'Escape' && onClose());
  }

  /**
   * @param {Details} details
   * @param {Child} subtitle
   */
  show({ label, key, properties, shortened, wholeProperties }, subtitle) {
    const lines = wholeProperties ?? properties;
    const rows = lines.map(({ name, value = '' }) => [
      h(
        'dt',
        {},
        name,
        key.includes(name) && icon('key'),
        iconButton('copy', words(`Copy ${name}`, `复制 ${name}`), () => copy(value)),
      ),
      h('dd', {}, value),
    ]);
    const all = Object.fromEntries(lines.map(({ name, value }) => [name, value ?? null]));
    const cut = words(
      'These are shortened, because the result is too large to keep every value. Query this one alone to see them whole.',
      '结果太大，无法保留全部值，以下内容已缩短。单独查询它可查看完整内容。',
    );
    fill(
      this.element,
      h(
        'header',
        {},
        h('h2', {}, label),
        lines.length > 0 &&
          iconButton('copy', words('Copy all as JSON', '全部复制为 JSON'), () => copy(JSON.stringify(all, null, 2))),
        iconButton('close', words('Close', '关闭'), this.#onClose),
      ),
      h('div', { class: 'meta' }, subtitle),
      h(
        'div',
        { class: 'scroll', tabindex: '0' },
        shortened && !wholeProperties && h('p', { class: 'hint' }, cut),
        lines.length > 0 ? h('dl', {}, rows) : h('p', { class: 'hint' }, words('No properties', '没有属性')),
      ),
    );
    this.element.hidden = false;
  }

  hide() {
    this.element.hidden = true;
  }
}
