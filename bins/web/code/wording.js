// The page's words for what a sheet holds: kinds of items, titles of lists, and notes.

/** @import { Child } from '../shell/dom.js' */
/** @import { Phrase } from '../shell/preferences.js' */
/** @import { Item, List, Note } from './sheet.js' */
import { dotted } from '../shell/dom.js';
import { counted, words } from '../shell/preferences.js';

/** @type {Record<string, string | undefined>} */
const KINDS_IN_CHINESE = {
  community: '社区',
  folder: '文件夹',
  file: '文件',
  module: '模块',
  class: '类',
  struct: '结构体',
  interface: '接口',
  trait: '特征',
  enum: '枚举',
  variant: '枚举值',
  type: '类型',
  function: '函数',
  method: '方法',
  constructor: '构造函数',
  property: '属性',
  macro: '宏',
  variable: '变量',
  constant: '常量',
  field: '字段',
  component: '组件',
  resource: '资源',
  route: '路由',
  statement: '语句',
  table: '表',
  section: '章节',
  package: '包',
  symbol: '符号',
};

/** @type {Record<string, Phrase | undefined>} */
const PAGES = {
  overview: words('Overview', '总览'),
  routes: words('Routes', '路由'),
  tables: words('Tables', '数据表'),
  communities: words('Communities', '社区'),
  problems: words('Files not indexed whole', '未完整索引的文件'),
};

/** @param {Item} item */
export function nameOf({ kind, name }) {
  if (kind === 'page') return PAGES[name] ?? name;
  return kind === 'folder' && !name ? words('All files', '全部文件') : name;
}

/**
 * A path without the folders in its middle, as far as it is too long.
 * @param {string} path
 */
export function briefly(path, most = 44) {
  const [first, ...rest] = path.split(/(?<=\/)/);
  let brief = path;
  while (brief.length > most && rest.length > 1) {
    rest.shift();
    brief = `${first}…/${rest.join('')}`;
  }
  return brief.length < path.length - 3 ? brief : path;
}

/**
 * Its kind, and whether it is test code.
 * @param {Item} item
 */
export function kindOf({ kind, isTest }) {
  return dotted(words(kind, KINDS_IN_CHINESE[kind] ?? kind), isTest && words('test', '测试'));
}

/**
 * `site` says what happens at a row's lines, and `none` stands in for the rows of an empty list.
 * @typedef {{title: Phrase, site?: Phrase, none?: Phrase}} Heading
 */

const CALLS_AT = words('calls it at', '调用于');
const CALLED_AT = words('called at', '调用于');
const USES_AT = words('uses it at', '引用于');
const USED_AT = words('used at', '引用于');
const NONE_FOUND = words('None found.', '未找到。');

/** @type {Record<string, Heading | undefined>} */
const LISTS = {
  callers: { title: words('Callers', '调用方'), site: CALLS_AT, none: words('No direct caller was found.', '未找到直接调用方。') },
  dispatch: { title: words('Callers through', '经由被重写方法的调用方：'), site: CALLS_AT },
  possibleCallers: { title: words('Possible callers, by name alone', '可能的调用方（仅按名称）'), site: words('may call it at', '可能调用于') },
  requests: { title: words('Requested by', '请求方'), site: words('requests it at', '请求于'), none: NONE_FOUND },
  routeRequests: { title: words('Requests to its routes', '其路由的请求方'), site: words('requests at', '请求于') },
  writers: { title: words('Writers', '写入方'), site: words('writes it at', '写入于'), none: NONE_FOUND },
  readers: { title: words('Readers', '读取方'), site: USES_AT, none: NONE_FOUND },
  references: { title: words('Used without a call by', '其他引用方'), site: USES_AT },
  importers: { title: words('Imported or documented by', '导入或提及它的文件'), site: words('at', '位于'), none: NONE_FOUND },
  mentions: { title: words('Mentions that no edge explains', '图谱无法解释的提及'), site: words('at', '位于') },
  gaps: { title: words('The graph may lack uses in', '图谱可能缺少这些文件中的引用') },
  callees: { title: words('Callees', '被调用方'), site: CALLED_AT, none: words('No call into this project was found.', '未找到对本项目代码的调用。') },
  possibleCallees: { title: words('Possible callees, by name alone', '可能的被调用方（仅按名称）'), site: words('may be called at', '可能调用于') },
  subtypes: { title: words('Subtypes', '子类型') },
  supertypes: { title: words('Supertypes', '父类型') },
  overrides: { title: words('Overridden by', '被重写') },
  bases: { title: words('Overrides', '重写了') },
  tables: { title: words('Tables', '数据表'), site: USED_AT },
  uses: { title: words('Uses', '引用'), site: USED_AT },
  possibleUses: { title: words('Possible uses, by name alone', '可能的引用（仅按名称）'), site: USED_AT },
  imports: { title: words('Imports', '导入'), site: words('imported at', '导入于') },
  members: { title: words('Members', '成员') },
  outline: { title: words('Symbols', '符号') },
  namesakes: { title: words('Others of that name', '同名的其他定义') },
  parts: { title: words('Parts, from the top layer down', '组成部分（自顶层向下）') },
  entryPoints: { title: words('Entry points', '入口'), none: words('No manifest, main or command shows one.', '清单、main 和命令中都没有找到入口。') },
  testFolders: { title: words('Tests', '测试'), none: words('No test files.', '没有测试文件。') },
  ways: { title: words('Browse', '浏览') },
  routes: { title: words('Each with its handler', '路由及其处理函数'), none: NONE_FOUND },
  allTables: { title: words('By name', '按名称'), none: NONE_FOUND },
  communities: { title: words('Groups of closely linked code', '联系紧密的代码组'), none: NONE_FOUND },
  problems: { title: words('Skipped, or read in part', '已跳过或仅读取了一部分'), none: words('Every indexed file was read whole.', '所有文件均已完整读取。') },
  contents: { title: words('Contents', '内容') },
  files: { title: words('Files', '文件') },
  named: { title: words('Named so', '名称相符') },
  similar: { title: words('Names that contain it', '名称包含该文本') },
};

/**
 * @param {List} list
 * @returns {Omit<Heading, 'title'> & {title: Child}}
 */
export function headingOf({ kind, title }) {
  return LISTS[kind] ?? { title: title?.replace(/:$/, '') };
}

/** @type {Record<string, ((value: any, subject: Item) => Child) | undefined>} */
const NOTES = {
  gone: () => words(
    'This is not in the project any more. It may have been renamed, moved or deleted.',
    '项目中已没有此项。它可能已被重命名、移动或删除。',
  ),
  leftOut: () => words(
    'graph.html leaves this out to stay small. dsh-graphify view shows it.',
    '为控制大小，graph.html 未收录此项。请用 dsh-graphify view 查看。',
  ),
  goneOrLeftOut: () => words(
    'This is gone from the project, or graph.html leaves it out to stay small. dsh-graphify view can tell.',
    '此项已不在项目中，或 graph.html 为控制大小未收录它。请用 dsh-graphify view 确认。',
  ),
  namesOnly: () => words(
    'graph.html searches names and paths only. dsh-graphify view also searches the text, and answers questions.',
    'graph.html 只搜索名称和路径。dsh-graphify view 还能搜索全文并回答问题。',
  ),
  someNamesOnly: () => words(
    'graph.html searches only the names and paths that it has room for. dsh-graphify view searches everything.',
    'graph.html 只搜索其收录的名称和路径。dsh-graphify view 可搜索全部内容。',
  ),
  empty: () => words(
    'No file was indexed. The folder is empty, has no source in a language that is read, or .gitignore or .graphifyignore excludes all of it. Add source files, then reload dsh-graphify view or build again.',
    '没有索引任何文件：文件夹为空、没有受支持语言的源代码，或全部被 .gitignore 或 .graphifyignore 排除。添加源文件后，请刷新 dsh-graphify view 或重新构建。',
  ),
  unresolved(count, { name }) {
    const own = name.split('.').at(-1);
    const { en, zh } = counted(count, 'call', '处');
    return words(
      `${en} named ${own} stayed unresolved, and may mean this one.`,
      `另有 ${zh}对 ${own} 的调用未能解析，可能指向这里。`,
    );
  },
  uncounted: () => words(
    'Graphify does not count the calls that it could not resolve, so there may be more.',
    'Graphify 不统计未能解析的调用，因此可能还有更多。',
  ),
  unused: () => words(
    'Nothing uses this: no edge, no unresolved call, and no mention in any text file.',
    '没有任何地方使用它：没有边，没有未解析的调用，任何文本文件中也没有提及。',
  ),
  claimed: () => words(
    'The project’s text has no use of it, but a framework, a runtime or a supertype may call it unnamed.',
    '项目文本中没有使用它，但框架、运行时或父类型可能会隐式调用。',
  ),
  noMention: () => words('None found in any text file.', '任何文本文件中都未找到。'),
  notSearched: () => words(
    'Not known: graph.html holds no source text. dsh-graphify view lists them, and shows the source.',
    '未知：graph.html 不含源代码文本。dsh-graphify view 可列出提及并显示源代码。',
  ),
  searchFailed: (why) => words(`The text could not be searched: ${why}`, `无法搜索文本：${why}`),
  overloads: (lines) => words(
    `${lines.length} definitions, at lines ${lines.join(', ')}. The lists are for all of them.`,
    `共 ${lines.length} 个定义，位于第 ${lines.join('、')} 行。下面的列表涵盖全部定义。`,
  ),
  problem: (text) => words(`This file was ${text}.`, `此文件未完整索引（${text}）。`),
  unread(/** @type {[string, number][]} */ languages) {
    const counts = languages.map((language) => language.join(' ')).join(', ');
    return words(`Source files that are not read, and so have no edges: ${counts}.`, `以下源文件未被读取，因此没有边：${counts}。`);
  },
  onlyText: () => words('The graph does not hold this file. Searches and mentions cover its text.', '图谱不包含此文件，但搜索和提及涵盖其文本。'),
  noSource: () => words('No source is shown: the file is empty, cannot be read, or may hold secrets.', '未显示源代码：文件为空、无法读取或可能含有机密。'),
  unseenQueries: () => words(
    'SQL whose table is computed is not seen, nor is a query whose model is not known.',
    '表名由计算得出的 SQL 以及模型未知的查询不在其中。',
  ),
  bestHits: (count) => words(`Only the best ${count} matches are listed. Add words to narrow them.`, `仅列出最相关的 ${count} 条结果，可加词缩小范围。`),
  text: (text) => text,
};

/** @param {Note} note */
export function noteName(note) {
  return typeof note === 'string' ? note : Object.keys(note)[0];
}

/**
 * @param {Note} note
 * @param {Item} subject
 */
export function noteText(note, subject) {
  return NOTES[noteName(note)]?.(Object.values(note)[0], subject);
}
