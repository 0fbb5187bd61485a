// The organizer's strip: what it is doing or waiting for, its jobs, and what can be undone.

/** @import { Child } from '../shell/dom.js' */
/** @import { Phrase } from '../shell/preferences.js' */
/** @import { Job, Operation, Status, WaitingJob } from './api.js' */
import { dotted, fill, h } from '../shell/dom.js';
import { icon } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { api } from './api.js';
import { hrefOf } from './categories.js';

const JOB_STATES = {
  queued: words('Waiting', '等待中'),
  running: words('Organizing', '整理中'),
  cancelled: words('Cancelled', '已取消'),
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
/** Each action as something done, as something to undo, and in Chinese. */
const ACTIONS = {
  organize: ['Organized', 'organizing', '整理'],
  delete: ['Deleted', 'deleting', '删除'],
  rename: ['Renamed', 'renaming', '重命名'],
  merge: ['Merged', 'merging', '合并'],
  write: ['Written', 'writing', '写入'],
};

export class QueueStrip {
  #state = h('span', { class: 'state', role: 'status' });
  #actions = h('div', { class: 'actions' });
  #reason = h('p', { class: 'reason' });
  #items = h('ol', { 'aria-label': words('Jobs and recent changes', '任务与最近的改动') });
  #details = h(
    'details',
    { open: innerWidth > 760 },
    h('summary', {}, h('b', {}, words('Queue', '整理队列')), this.#state),
    this.#items,
  );
  element = h('section', { class: 'queue' }, this.#details, this.#reason, this.#actions);
  #shown = '';
  #isActing = false;
  #handlers;

  /** @param {{act: (change: () => Promise<unknown>) => Promise<void>, undo: (number: number) => Promise<void>}} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** @param {Status} status */
  async show({ queue, undo, model, revision }) {
    const key = JSON.stringify([queue, undo, model, revision]);
    if (key === this.#shown) return;
    const { jobs, history } = await api.queue();
    this.#shown = key;
    const { pending, running, waiting, recent } = queue;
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
    fill(
      this.#reason,
      waiting && [
        h('span', {}, dotted(waiting.reason, waiting.until !== null && [words('until ', '等到 '), timeOf(waiting.until)])),
        model && this.#button(words('Try now', '立即重试'), api.wake),
      ],
    );
    const failed = jobs.filter((job) => job.state === 'failed').length;
    fill(
      this.#actions,
      failed > 0 && this.#button(words(`Retry ${failed}`, `重试 ${failed} 条`), api.retry),
      undo && this.#button([icon('undo'), words('Undo', '撤销')], () => this.#handlers.undo(undo.number), undoing(undo)),
    );
    fill(
      this.#items,
      jobs.map((job) => this.#jobItem(job)),
      history.map((operation) => this.#operationItem(operation, recent)),
    );
  }

  /**
   * The second click of a double click would hit the button that has taken this one's place.
   * @param {Child} content
   * @param {() => Promise<unknown>} change
   * @param {Phrase | null} label
   */
  #button(content, change, label = null) {
    const onclick = async (/** @type {MouseEvent} */ event) => {
      if (this.#isActing || event.detail > 1) return;
      this.#isActing = true;
      await this.#handlers.act(change);
      this.#isActing = false;
    };
    return h('button', { title: label, 'aria-label': label, onclick }, content);
  }

  /** @param {WaitingJob} job */
  #jobItem({ id, title, state, note, held }) {
    const isHeld = held !== null;
    return h(
      'li',
      { class: state },
      h('b', {}, JOB_STATES[state]),
      h('a', { class: 'name', title, href: hrefOf(note) }, title),
      h(
        'span',
        {},
        !isHeld && this.#button(words('Cancel', '取消'), () => api.job(id, 'cancel')),
        isHeld && this.#button(words('Retry', '重试'), () => api.job(id, 'retry')),
        isHeld && this.#button(words('Dismiss', '忽略'), () => api.job(id, 'dismiss')),
      ),
      state === 'failed' && h('p', {}, held),
    );
  }

  /**
   * @param {Operation} operation
   * @param {Job[]} recent
   */
  #operationItem({ number, action, id, title, at }, recent) {
    const [done, , chinese] = ACTIONS[action];
    const job = recent.find((job) => job.id === id && job.status === 'done');
    const changes = job?.pages.map(({ path, title, change }) =>
      h('span', {}, PAGE_CHANGES[change], ' ', change === 'removed' ? title : h('a', { href: hrefOf(path) }, title)),
    );
    return h(
      'li',
      { class: 'done' },
      h('b', {}, words(done, `已${chinese}`)),
      h('span', { class: 'name', title }, title),
      h(
        'span',
        {},
        at !== null && h('small', {}, timeOf(at)),
        this.#button(words('Undo', '撤销'), () => this.#handlers.undo(number)),
      ),
      changes && h('p', {}, dotted(...changes, ...(job?.remarks ?? []))),
    );
  }
}

/** @param {Operation} operation */
function undoing({ action, title }) {
  const [, english, chinese] = ACTIONS[action];
  return words(`Undo ${english} “${title}”`, `撤销${chinese}「${title}」`);
}

/** @param {number} milliseconds */
function timeOf(milliseconds) {
  const date = new Date(milliseconds);
  const isToday = date.toDateString() === new Date().toDateString();
  /** @type {Intl.DateTimeFormatOptions} */
  const format = isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' };
  return words(date.toLocaleString('en', format), date.toLocaleString('zh', format));
}
