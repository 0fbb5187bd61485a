// The Markdown of a selection in a message that DSH has rendered.

/** Controls, and what is only drawn. */
const LEFT_OUT = 'button, svg, style, script, [hidden], [aria-hidden="true"]';
/** @type {Record<string, string>} */
const MARKS = { strong: '**', em: '*', del: '~~' };
const BLOCKS = /^(p|div|section|article|ul|ol)$/;
/** Asks for a blank line. Those that meet are merged, which must not happen to the blank lines of code. */
const BREAK = '\0';

/** @type {(text: string) => string} */
const block = (text) => BREAK + text + BREAK;

/** @type {(text: string, gap?: string) => string} */
const settled = (text, gap = '\n\n') =>
  text
    .split(BREAK)
    .filter((part) => part.trim())
    .map((part) => part.replace(/^\n+|\s+$/g, ''))
    .join(gap);

/** @type {(code: string, least: number) => string} */
const fenceFor = (code, least) => '`'.repeat(Math.max(least, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));

/**
 * The selected part of a node's text.
 * @param {Node} node
 * @param {Range} range
 * @returns {string}
 */
function textIn(node, range) {
  if (!range.intersectsNode(node)) return '';
  if (!(node instanceof Text)) return [...node.childNodes].map((child) => textIn(child, range)).join('');
  return node.data.slice(node === range.startContainer ? range.startOffset : 0, node === range.endContainer ? range.endOffset : undefined);
}

/** @type {(holder: Element, range: Range) => string} */
function codeBlock(holder, range) {
  const code = textIn(holder.querySelector('pre') ?? holder, range).replace(/\n$/, '');
  const language = holder.querySelector('[class*="infostring"], [class*="_language_"]')?.textContent ?? '';
  const fence = fenceFor(code, 3);
  return code.trim() && block(`${fence}${language}\n${code}\n${fence}`);
}

/**
 * A formula is taken whole, since a part of what is drawn has no source.
 * @param {Element} holder
 */
function formula(holder) {
  const source = holder.querySelector('annotation')?.textContent?.trim() ?? '';
  return holder.matches('.katex-display') ? block(`$$\n${source}\n$$`) : `$${source}$`;
}

/** @type {(holder: HTMLTableElement, range: Range) => string} */
function table(holder, range) {
  const cellsOf = (/** @type {HTMLTableRowElement} */ row) =>
    [...row.cells].map((cell) => settled(convert(cell, range), ' ').replaceAll('|', '\\|'));
  const rows = [...holder.rows].map(cellsOf).filter((cells) => cells.some(Boolean));
  if (rows.flat().filter(Boolean).length < 2) return block(rows.flat().join(''));
  rows.splice(1, 0, rows[0].map(() => '---'));
  return block(rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
}

/** @type {(item: Element, text: string) => string} */
function listItem(item, text) {
  const list = item.parentElement;
  const marker = list instanceof HTMLOListElement ? `${list.start + [...list.children].indexOf(item)}. ` : '- ';
  return `${marker}${settled(text, '\n').replaceAll('\n', `\n${' '.repeat(marker.length)}`)}\n`;
}

/**
 * @param {Node} node
 * @param {Range} range
 * @returns {string}
 */
function convert(node, range) {
  if (!(node instanceof Element)) return textIn(node, range);
  if (!range.intersectsNode(node) || node.matches(LEFT_OUT)) return '';
  if (node.matches('br')) return '\n';
  if (!textIn(node, range)) return '';
  if (node.matches('.md-code-block, pre')) return codeBlock(node, range);
  if (node.matches('.katex-display, .katex')) return formula(node);
  if (node instanceof HTMLTableElement) return table(node, range);

  const tag = node.localName;
  const children = [...node.childNodes].filter((child) => child instanceof Element || !node.matches('ul, ol'));
  const text = children.map((child) => convert(child, range)).join('');
  if (!settled(text)) return text;
  if (tag === 'code') return text.includes('`') ? `${fenceFor(text, 1)} ${text} ${fenceFor(text, 1)}` : `\`${text}\``;
  if (tag in MARKS) return text.replace(/\S(.*\S)?/s, (words) => MARKS[tag] + words + MARKS[tag]);
  if (node instanceof HTMLAnchorElement && node.href && node.href !== text) return `[${text}](${node.href})`;
  if (/^h[1-6]$/.test(tag)) return block(`${'#'.repeat(Number(tag[1]))} ${text}`);
  if (tag === 'li') return listItem(node, text);
  if (tag === 'blockquote') return block(settled(text).replace(/^/gm, '> '));
  return BLOCKS.test(tag) ? block(text) : text;
}

/** @param {Range} range */
export const markdownOf = (range) => settled(convert(document.body, range));
