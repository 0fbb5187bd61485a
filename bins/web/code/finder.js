// The search box. Its results are the first rows of the sheet of a search, and lead to the whole of it.

/** @import { Result } from '../shell/search.js' */
/** @import { Library, Row } from './sheet.js' */
import { messageOf } from '../shell/api.js';
import { dotted } from '../shell/dom.js';
import { rowContent } from '../shell/frame.js';
import { icon } from '../shell/icons.js';
import { words } from '../shell/preferences.js';
import { searchBox } from '../shell/search.js';
import { swatch } from '../viewer/controls.js';
import { colorOfItem } from './pictures.js';
import { locationOf } from './rows.js';
import { briefly, headingOf, nameOf, noteText } from './wording.js';

const MAX_RESULTS = 20;

/**
 * @param {Library} library
 * @param {{go: (place: string, line?: number) => void, highlight: (ids: string[] | null) => void}} page
 */
export function finder(library, { go, highlight }) {
  /** @type {(row: Row) => Result} */
  const resultOf = ({ item, sites: [line], code, remark }) => {
    const location = line ? `${item.path}:${line}` : locationOf(item);
    const content = rowContent(swatch(colorOfItem(item)), nameOf(item), dotted(briefly(location, 36), code || remark));
    return { content, open: () => go(item.id, line) };
  };

  /** @param {string} query */
  async function find(query) {
    const place = `ask=${query}`;
    const { sheet } = await library.open(place, MAX_RESULTS);
    const { lists, notes, subject } = sheet;
    const rows = lists.flatMap((list) => list.rows);
    const firsts = [...Map.groupBy(rows, (row) => row.item.id).values()].map(([row]) => row);
    highlight(rows.flatMap(({ item }) => [item.id, `file=${item.path}`]));

    const results = firsts.slice(0, MAX_RESULTS).map(resultOf);
    const isCut = firsts.length > MAX_RESULTS || lists.some((list) => list.omitted > 0);
    // Enter opens a name, but gives a question its whole answer.
    const isName = lists[0]?.kind === 'named' || lists[0]?.kind === 'similar' || lists[0]?.kind === 'problems';
    const summary = !isName && lists.length > 0 && headingOf(lists[0]).title;
    const whole = { content: rowContent(icon('search'), words('All results', '全部结果'), summary), open: () => go(place) };
    if (lists.length) results.splice(isName ? results.length : 0, 0, whole);
    const cut = words(`The first ${MAX_RESULTS} are shown. “All results” has the rest.`, `仅显示前 ${MAX_RESULTS} 条，其余见“全部结果”。`);
    const nothing = !lists.length && words('Nothing found.', '没有找到。');
    const remarks = [nothing, isCut && cut, library.isSnapshot && notes.map((note) => noteText(note, subject))];
    return { results, remark: remarks.some(Boolean) && remarks.map((remark) => remark && [remark, ' ']) };
  }

  const placeholder = library.isSnapshot
    ? words('Search names and paths', '搜索名称和路径')
    : words('Search, or ask a question', '搜索或提问');
  return searchBox(placeholder, async (query) => {
    if (query) return find(query).catch((error) => ({ results: [], remark: messageOf(error) }));
    highlight(null);
    return { results: [] };
  });
}
