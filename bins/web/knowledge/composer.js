// The box for saving a note. Its text is cleared only once the note is on disk.

import { h } from '../shell/dom.js';
import { icon } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { complain } from './api.js';

/** @param {(text: string, again: boolean) => Promise<void>} save */
export function composer(save) {
  /** The last text whose save failed. It may have arrived all the same, with only the reply lost. */
  let unconfirmed = '';
  const text = h('textarea', {
    rows: '5',
    'aria-label': words('Note', '笔记内容'),
    placeholder: words(
      'Write or paste anything. It is kept word for word, then organized into pages.',
      '写下或粘贴任何内容。原文会完整保留，随后整理成页面。',
    ),
  });
  const submit = h(
    'button',
    { class: 'primary', disabled: true, onclick: send },
    words('Save', '存入知识库'),
  );
  const close = h('button', { class: 'outlined', onclick: () => toggle(false) }, words('Close', '收起'));
  const box = h(
    'div',
    { class: 'composer', hidden: true },
    text,
    h('small', {}, 'Ctrl/⌘ + Enter'),
    close,
    submit,
  );
  const opener = h(
    'button',
    { class: 'primary', 'aria-expanded': 'false', onclick: () => toggle(Boolean(box.hidden)) },
    icon('plus'),
    words('New note', '新建笔记'),
  );

  /** @param {boolean} isOpen */
  function toggle(isOpen) {
    box.hidden = !isOpen;
    opener.ariaExpanded = String(isOpen);
    (isOpen ? text : opener).focus();
  }

  async function send() {
    if (submit.disabled) return;
    submit.disabled = text.readOnly = true;
    try {
      await save(text.value, text.value === unconfirmed);
      text.value = unconfirmed = '';
      toggle(false);
    } catch (error) {
      complain(error);
      unconfirmed = text.value;
      submit.disabled = false;
    }
    text.readOnly = false;
  }

  text.addEventListener('input', () => (submit.disabled = text.value.trim() === ''));
  text.addEventListener('keydown', (event) => {
    if (event.isComposing) return;
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) send();
    if (event.key === 'Escape') toggle(false);
  });
  addEventListener('beforeunload', (event) => text.value.trim() && event.preventDefault());
  return { opener, box };
}
