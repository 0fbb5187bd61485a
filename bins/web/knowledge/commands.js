// What can be done to the open page: delete, rename, merge or forget it. Each asks first.

/** @import { Child } from '../shell/dom.js' */
/** @import { Phrase } from '../shell/preferences.js' */
/** @import { WikiPage } from './api.js' */
import { fill, h } from '../shell/dom.js';
import { toast } from '../shell/frame.js';
import { iconButton } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { api, complain } from './api.js';
import { PAGE_CATEGORIES, RAW } from './categories.js';

/**
 * @typedef {object} Host
 * @property {(page: WikiPage, next?: string) => Promise<void>} leave Called once the page is gone, with where it went.
 * @property {() => string[]} pagePaths The wiki's own pages.
 */

/**
 * The buttons, and the box in which they ask.
 * @param {WikiPage} page
 * @param {Host} host
 */
export function commands(page, host) {
  const box = h('div', { class: 'confirm', role: 'alertdialog', 'aria-labelledby': 'question', hidden: true });

  /**
   * @param {{question: Child, field?: HTMLInputElement, more?: Child, verb: Phrase, run: () => Promise<void>}} asked
   */
  function ask({ question, field, more, verb, run }) {
    const opener = document.activeElement;
    function dismiss() {
      box.hidden = true;
      if (opener instanceof HTMLElement) opener.focus();
    }
    async function confirm() {
      if (yes.disabled || field?.value.trim() === '') return;
      yes.disabled = true;
      await run().then(dismiss, complain);
      yes.disabled = false;
    }
    const no = h('button', { class: 'outlined', onclick: dismiss }, words('Cancel', '取消'));
    const yes = h('button', { class: field ? 'primary' : 'danger', onclick: confirm }, verb);
    fill(box, h('p', { id: 'question' }, question), field, more, no, yes);
    box.classList.toggle('mild', Boolean(field));
    box.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === 'Escape') dismiss();
      if (event.key === 'Enter' && event.target === field) confirm();
    };
    box.hidden = false;
    (field ?? no).focus();
    field?.select();
  }

  function remove() {
    ask({
      question: words(
        `Delete “${page.title}” and the links to it? Its sources are kept.`,
        `删除「${page.title}」及指向它的链接？原始资料会保留。`,
      ),
      verb: words('Delete', '确认删除'),
      async run() {
        await api.delete(page.path);
        toast(words(`Deleted “${page.title}”. Undo brings it back.`, `已删除「${page.title}」，可以撤销。`));
        await host.leave(page);
      },
    });
  }

  function rename() {
    const field = h('input', { value: page.title, 'aria-labelledby': 'question' });
    ask({
      question: words('The new title. Links to the page follow it.', '新标题。指向此页面的链接会随之更新。'),
      field,
      verb: words('Rename', '重命名'),
      run: async () => host.leave(page, (await api.rename(page.path, field.value)).path),
    });
  }

  function merge() {
    const field = h('input', { list: 'pages', 'aria-labelledby': 'question' });
    const others = host.pagePaths().filter((path) => path !== page.path);
    ask({
      question: words(`The page that is to take in “${page.title}”.`, `把「${page.title}」并入哪个页面？`),
      field,
      more: h('datalist', { id: 'pages' }, others.map((value) => h('option', { value }))),
      verb: words('Merge', '合并'),
      run: async () => host.leave(page, (await api.merge(page.path, field.value)).path),
    });
  }

  async function forget() {
    const { removed, changed, remaining } = await api.forgetting(page.path);
    /** @type {(paths: string[], english: string, chinese: string) => Child} */
    const line = (paths, english, chinese) => paths.length > 0 && [h('br', {}), words(english, chinese), paths.join(', ')];
    ask({
      question: [
        words(
          'Erase this note, what the wiki took from it alone, and every copy in the history? This cannot be undone.',
          '彻底删除这条资料、仅来自它的内容以及历史中的所有副本？此操作无法撤销。',
        ),
        line(removed, 'Removed: ', '将删除：'),
        line(changed, 'Changed: ', '将修改：'),
        line(remaining, 'To check yourself: ', '请自行检查：'),
      ],
      verb: words('Erase', '彻底删除'),
      async run() {
        await api.forget(page.path);
        await host.leave(page);
      },
    });
  }

  /** @type {Child} */
  let buttons = null;
  if (PAGE_CATEGORIES.includes(page.category)) {
    buttons = [
      iconButton('pencil', words('Rename page', '重命名页面'), rename),
      iconButton('merge', words('Merge into another page', '并入其他页面'), merge),
      iconButton('trash', words('Delete page', '删除页面'), remove),
    ];
  } else if (page.category === RAW) {
    buttons = iconButton('trash', words('Forget note', '彻底删除资料'), () => forget().catch(complain));
  }
  return { buttons, box };
}
