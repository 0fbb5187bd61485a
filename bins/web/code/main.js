// The code page. The URL's fragment names what is open, so links, Back and reloads just work.

/** @import { CodeData, Item } from './model.js' */
/** @import { Picture } from './pictures.js' */
import { dotted, fill, h, pageData } from '../shell/dom.js';
import { mountPage, rowContent, setTitle } from '../shell/frame.js';
import { counted, words } from '../shell/preferences.js';
import { matcher, searchBox } from '../shell/search.js';
import { legendEntry, swatch } from '../viewer/controls.js';
import { Viewer } from '../viewer/viewer.js';
import { CodeModel, linkTo, placeOf } from './model.js';
import { factsOf, panelFor, placeText } from './panel.js';
import {
  KIND_GROUPS,
  callPicture,
  colorOfItem,
  communityPicture,
  filePicture,
  projectPicture,
} from './pictures.js';

const MAX_RESULTS = 30;

/** @type {CodeData} */
const code = pageData();
const model = new CodeModel(code);
const trail = h('nav', { 'aria-label': words('Where you are', '当前位置') });
const panel = h('div', { class: 'scroll panel', tabindex: '-1' });
/** @type {Picture} */
let picture;
let showsCalls = false;
let callDepth = 1;

const go = (/** @type {Item | undefined} */ item) => void (item && (location.hash = linkTo(item)));

const viewer = new Viewer({
  open: (id) => go(model.items.get(id)),
  describeNode(id) {
    const item = model.items.get(id);
    if (!item) return null;
    const size = item.members.length ? picture.sizes.get(item) : undefined;
    return [
      h('strong', {}, item.name),
      h('div', { class: 'meta' }, factsOf(item, size)),
      item.path && h('p', {}, h('code', {}, placeOf(item))),
      item.doc && h('p', {}, item.doc),
    ];
  },
});

function opened() {
  try {
    return model.items.get(decodeURIComponent(location.hash.slice(1))) ?? null;
  } catch {
    return null;
  }
}

function showOpened() {
  const item = opened(),
    hadFocus = panel.contains(document.activeElement);
  if (showsCalls) callDepth = viewer.depth;
  showsCalls = item !== null && item.kind !== 'community' && item.kind !== 'file';
  if (!item) picture = projectPicture(model);
  else if (item.kind === 'community') picture = communityPicture(model, item);
  else picture = showsCalls ? callPicture(model, item) : filePicture(item);
  viewer.show(
    picture,
    showsCalls ? { layout: 'layered', depth: callDepth, selected: item?.id } : { layout: 'force', depth: 0 },
  );

  const colors = new Set(item && item.kind !== 'community' ? picture.nodes.map((node) => node.color) : []);
  viewer.setLegend([
    KIND_GROUPS.map(([en, zh], color) => colors.has(color) && legendEntry(color, words(en, zh))),
    picture.omission && h('small', {}, picture.omission),
  ]);
  const steps = [...new Set([item?.community, item?.file, item])].filter((step) => !!step);
  fill(
    trail,
    h('a', { href: '#' }, words('Overview', '总览')),
    steps.map((step) => h('a', { href: linkTo(step), title: step.name }, step.name)),
  );
  trail.lastElementChild?.setAttribute('aria-current', 'page');
  fill(panel, panelFor(item, picture));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
  setTitle(dotted(item?.name, code.project, words('Code graph', '代码图谱')));
}

const search = searchBox(words('Search symbols and files', '搜索符号和文件'), (query) => {
  if (!query) {
    viewer.highlight(null);
    return [];
  }
  const matches = matcher(query),
    lower = query.toLowerCase();
  const found = [...model.items.values()].filter((item) =>
    matches(item.kind === 'community' ? item.name : `${item.name} ${item.path}`),
  );
  const named = found.filter((item) => matches(item.name));
  viewer.highlight(
    (named.length ? named : found).flatMap((item) => [
      item.id,
      item.file?.id ?? '',
      item.community?.id ?? '',
    ]),
  );
  /** @param {Item} item */
  const score = (item) => {
    const name = item.name.toLowerCase();
    const fit =
      name === lower
        ? 4
        : name.endsWith(`.${lower}`) || name.endsWith(`::${lower}`) || item.path.toLowerCase() === lower
          ? 3
          : matches(name)
            ? 1
            : 0;
    return fit + (item.isTest || !item.file ? 0 : 1.5) + item.incoming.length / (item.incoming.length + 20);
  };
  const best = found.map((item) => ({ item, score: score(item) })).sort((a, b) => b.score - a.score);
  return best.slice(0, MAX_RESULTS).map(({ item }) => ({
    content: rowContent(swatch(colorOfItem(item)), item.name, placeText(placeOf(item)) || factsOf(item)),
    open: () => go(item),
  }));
});

const tests = h('input', { type: 'checkbox', checked: model.showsTests });
tests.addEventListener('change', () => {
  model.showsTests = tests.checked;
  showOpened();
});

const snapshot = words(
  'As of the last build. dsh-graphify view is always current.',
  '这是上次构建时的快照；dsh-graphify view 始终是最新的。',
);
mountPage(
  {
    title: code.project,
    facts: dotted(
      counted(model.communities.length, 'community', '个社区', 'communities'),
      counted(model.files.length, 'file', '个文件'),
      counted(model.symbolCount, 'symbol', '个符号'),
    ),
    tools: [model.hasTests && h('label', { class: 'tests' }, tests, words('Tests', '测试代码')), search],
  },
  viewer,
  h(
    'div',
    { class: 'side' },
    h('p', { class: 'notice' }, code.notice),
    trail,
    panel,
    code.isSnapshot && h('footer', {}, snapshot),
  ),
);
addEventListener('hashchange', showOpened);
showOpened();
