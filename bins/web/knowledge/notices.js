// The words for where a search did something other than what its query says.

/** @import { Child } from '../shell/dom.js' */
import { words } from '../shell/preferences.js';

/** @typedef {string | Record<string, unknown>} Notice Its name, or an object with that as the one key. */

/** @type {Record<string, ((value: any) => Child) | undefined>} */
const NOTICES = {
  respelled: (word) => words(`No note has “${word}”, so a near spelling was sought`, `没有笔记包含「${word}」，已改搜相近的拼写`),
  takenAsWords: (filter) => words(`No note has ${filter}, so it was searched as words`, `没有笔记带有 ${filter}，已按普通词语搜索`),
  phraseNotFound: () => words('No note has that phrase, so its words were sought apart', '没有笔记包含该短语，已分别搜索其中的词'),
  notEmbedded: (count) => words(`Notes that are found by words alone so far: ${count}`, `有 ${count} 条笔记暂时只能按词语找到`),
  noMeaning: (why) => words(`Searched by words alone: ${why}`, `仅按词语搜索：${why}`),
  failed: (why) => why,
};

/** @param {Notice} notice */
export function noticeText(notice) {
  const [name, value] = typeof notice === 'string' ? [notice] : Object.entries(notice)[0];
  return NOTICES[name]?.(value);
}
