// Theme and language. Each comes from the query, else the user's last choice, else the system. A page
// that frames this one can change both at any time with postMessage({theme, lang}).

/** @typedef {{theme: 'light' | 'dark', lang: 'en' | 'zh'}} Preferences */

/** A text in both languages. The page shows whichever is chosen, and follows a change. */
export class Phrase {
  /**
   * @param {string} en
   * @param {string} zh
   */
  constructor(en, zh) {
    this.en = en;
    this.zh = zh;
  }

  toString() {
    return this[preferences.lang];
  }
}

/** @type {(en: string, zh: string) => Phrase} */
export const words = (en, zh) => new Phrase(en, zh);

/**
 * As in `3 pages` and `3 个页面`.
 * @type {(count: number, en: string, zh: string, plural?: string) => Phrase}
 */
export const counted = (count, en, zh, plural = `${en}s`) =>
  words(`${count.toLocaleString('en')} ${count === 1 ? en : plural}`, `${count.toLocaleString('zh')} ${zh}`);

const STORAGE_PREFIX = 'dsh-graphs.';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
/** @type {(() => void)[]} */
const preferenceListeners = [];
/** @type {Record<string, string | null>} */
const chosen = { theme: initialChoice('theme'), lang: initialChoice('lang') };

/** @type {Preferences} */
export const preferences = { theme: 'light', lang: 'en' };

/** @param {string} name */
function initialChoice(name) {
  return new URLSearchParams(location.search).get(name) ?? storage()?.getItem(STORAGE_PREFIX + name) ?? null;
}

/** @param {'localStorage' | 'sessionStorage'} kind */
export function storage(kind = 'localStorage') {
  try {
    return window[kind];
  } catch {
    // A sandboxed frame has none.
    return null;
  }
}

function applyPreferences() {
  preferences.theme = (chosen.theme ? chosen.theme === 'dark' : systemIsDark.matches) ? 'dark' : 'light';
  preferences.lang = (chosen.lang ?? navigator.language).startsWith('zh') ? 'zh' : 'en';
  document.documentElement.dataset.theme = preferences.theme;
  document.documentElement.lang = preferences.lang === 'zh' ? 'zh-CN' : 'en';
  for (const listener of preferenceListeners) listener();
}

/**
 * @param {keyof Preferences} name
 * @param {string} value
 */
export function choose(name, value) {
  chosen[name] = value;
  storage()?.setItem(STORAGE_PREFIX + name, value);
  applyPreferences();
}

/** @param {() => void} listener Called now, and after each change. */
export function onPreferences(listener) {
  preferenceListeners.push(listener);
  listener();
}

systemIsDark.addEventListener('change', applyPreferences);
addEventListener('message', ({ source, data }) => {
  if (source !== parent) return;
  for (const name of ['theme', 'lang']) if (typeof data?.[name] === 'string') chosen[name] = data[name];
  applyPreferences();
});
applyPreferences();
