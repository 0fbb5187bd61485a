// The organizer's strip: what it is doing, what each recent job changed, and undo.

/** @import { Child } from '../shell/dom.js' */
/** @import { Job, Status } from './api.js' */
import { dotted, fill, h } from '../shell/dom.js';
import { icon } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { hrefOf } from './categories.js';

const JOB_STATES = {
  done: words('Organized', '已整理'),
  failed: words('Failed', '失败'),
  undone: words('Undone', '已撤销'),
};
const PAGE_CHANGES = {
  created: words('created', '新建'),
  changed: words('changed', '更新'),
  linked: words('linked', '关联'),
  removed: words('removed', '移除'),
};

export class QueueStrip {
  #state = h('span', { class: 'state', role: 'status' });
  #actions = h('div', { class: 'actions' });
  #jobs = h('ol', { 'aria-label': words('Recent results', '最近结果') });
  #details = h(
    'details',
    { open: innerWidth > 760 },
    h('summary', {}, h('b', {}, words('Queue', '整理队列')), this.#state),
    this.#jobs,
  );
  element = h('section', { class: 'queue' }, this.#details, this.#actions);
  #shown = '';
  #handlers;

  /** @param {{undo: (id: string) => unknown, retry: () => unknown}} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** @param {Status} status */
  show({ queue, undo, model }) {
    const key = JSON.stringify([queue, undo, model]);
    if (key === this.#shown) return;
    this.#shown = key;
    const { pending, held, running, recent } = queue;
    this.element.classList.toggle('busy', running !== null);
    fill(
      this.#state,
      dotted(
        running && words(`Organizing “${running.title}”`, `正在整理「${running.title}」`),
        pending > 0 && words(`${pending} waiting`, `${pending} 条等待中`),
        !running && !pending && words('Idle', '空闲'),
        !running && (model?.model || (!model && words('no model is configured', '未配置模型'))),
      ),
    );
    const undoing =
      undo &&
      (undo.action === 'delete'
        ? words(`Undo deleting “${undo.title}”`, `撤销删除「${undo.title}」`)
        : words(`Undo organizing “${undo.title}”`, `撤销整理「${undo.title}」`));
    fill(
      this.#actions,
      held > 0 && h('button', { onclick: this.#handlers.retry }, words(`Retry ${held}`, `重试 ${held} 条`)),
      undo &&
        h(
          'button',
          { title: undoing, 'aria-label': undoing, onclick: () => this.#handlers.undo(undo.id) },
          icon('undo'),
          words('Undo', '撤销'),
        ),
    );
    fill(this.#jobs, recent.map(jobItem));
  }
}

/**
 * @param {Job} job
 * @returns {Child}
 */
function jobItem({ title, status, pages, at, error }) {
  const date = new Date(at),
    isToday = date.toDateString() === new Date().toDateString();
  /** @type {Intl.DateTimeFormatOptions} */
  const format = isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' };
  const changes = pages.map(({ path, title, change }) =>
    h(
      'span',
      {},
      PAGE_CHANGES[change],
      ' ',
      status === 'done' && change !== 'removed' ? h('a', { href: hrefOf(path) }, title) : title,
    ),
  );
  return h(
    'li',
    { class: status },
    h('b', {}, JOB_STATES[status]),
    h('span', { class: 'name', title }, title),
    h('small', {}, words(date.toLocaleString('en', format), date.toLocaleString('zh', format))),
    h('p', {}, error ?? dotted(...changes)),
  );
}
