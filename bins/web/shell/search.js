// A search box with a list of results. `/` goes to it, Enter opens a result and Escape clears it.

/** @import { Child } from './dom.js' */
/** @import { Phrase } from './preferences.js' */
import { fill, h } from './dom.js';
import { icon } from './icons.js';
import { words } from './preferences.js';

/**
 * @typedef {{content: Child, open: () => void}} Result
 * @typedef {{results: Result[], remark?: Child}} Found The remark says what the results leave out.
 */

/**
 * @param {Phrase} placeholder
 * @param {(query: string) => Promise<Found>} find Also called with an empty query, on clearing. It must not fail.
 */
export function searchBox(placeholder, find) {
  const list = h('div', { id: 'results', class: 'results', role: 'listbox', tabindex: '-1', hidden: true });
  const input = h('input', {
    type: 'search',
    role: 'combobox',
    placeholder,
    'aria-label': placeholder,
    'aria-controls': 'results',
    'aria-expanded': 'false',
    autocomplete: 'off',
    spellcheck: 'false',
  });
  /** @type {Promise<Found>} */
  let latest = Promise.resolve({ results: [] });
  let active = 0;

  /** @param {boolean} isOpen */
  function expand(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  }

  /** @param {number} index */
  function activate(index) {
    const options = list.querySelectorAll('[role=option]');
    active = options.length && (index + options.length) % options.length;
    options.forEach((option, at) => (option.ariaSelected = String(at === active)));
    options[active]?.scrollIntoView({ block: 'nearest' });
    input.setAttribute('aria-activedescendant', options[active]?.id ?? '');
  }

  /** @param {Result | undefined} result */
  function pick(result) {
    if (!result) return;
    input.value = '';
    search();
    result.open();
  }

  async function search() {
    const query = input.value.trim();
    // One search runs at a time, and those that typing has overtaken meanwhile are never started.
    /** @type {Promise<Found>} */
    const mine = latest.then(() => (mine === latest ? find(query) : { results: [] }));
    latest = mine;
    active = 0;
    if (!query) expand(false);
    const { results, remark } = await mine;
    if (mine !== latest) return;
    const options = results.map((result, at) =>
      h(
        'div',
        { id: `result-${at}`, class: 'row', role: 'option', onclick: () => pick(result) },
        result.content,
      ),
    );
    const hint = remark || (!options.length && words('Nothing found', '没有找到'));
    fill(list, options, hint && h('p', { class: 'hint' }, hint));
    expand(query !== '' && document.activeElement === input);
    activate(0);
  }

  input.addEventListener('input', search);
  input.addEventListener('focus', () => input.value && search());
  input.addEventListener('blur', () => expand(false));
  input.addEventListener('keydown', async (event) => {
    // These keys also choose among an input method's candidates.
    if (event.isComposing) return;
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      event.preventDefault();
      activate(active + (event.key === 'ArrowDown' ? 1 : -1));
    } else if (event.key === 'Enter') {
      pick((await latest).results[active]);
    } else if (event.key === 'Escape') {
      input.value = '';
      search();
    }
  });
  list.addEventListener('mousedown', (event) => event.preventDefault());
  addEventListener('keydown', (event) => {
    if (
      event.key !== '/' ||
      event.target instanceof HTMLInputElement ||
      event.target instanceof HTMLTextAreaElement
    )
      return;
    event.preventDefault();
    input.focus();
  });
  return h(
    'div',
    { class: 'search', role: 'search' },
    icon('search'),
    input,
    h('kbd', { 'aria-hidden': 'true' }, '/'),
    list,
  );
}

/**
 * A test for texts that hold every word of a query, in any letter case.
 * @param {string} query
 */
export function matcher(query) {
  const parts = query.toLowerCase().split(/\s+/);
  return (/** @type {string} */ text) => {
    const lower = text.toLowerCase();
    return parts.every((part) => lower.includes(part));
  };
}
