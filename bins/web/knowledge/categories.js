// How each kind of file is named, coloured and linked to.

/** @import { Child } from '../shell/dom.js' */
import { h } from '../shell/dom.js';
import { rowContent } from '../shell/frame.js';
import { words } from '../shell/preferences.js';
import { swatch } from '../viewer/controls.js';

/** The wiki's own pages, in the order of the palette. */
export const PAGE_CATEGORIES = ['概念', '人物', '事物', '事件'];
export const NOTE = '笔记';
export const RAW = '资料';

/** @type {Record<string, string | undefined>} */
const ENGLISH = {
  概念: 'Concept',
  人物: 'Person',
  事物: 'Thing',
  事件: 'Event',
  笔记: 'Note',
  资料: 'Source',
  索引: 'Index',
};

/** @param {string} category */
export function categoryName(category) {
  return words(ENGLISH[category] ?? category, category);
}

/** @param {string} category */
export function categoryColor(category) {
  return category === NOTE ? 5 : PAGE_CATEGORIES.indexOf(category);
}

/** @param {string} page */
export function hrefOf(page) {
  return `#${new URLSearchParams({ page })}`;
}

/**
 * @param {{path: string, title: string, category: string}} entry
 * @param {Child} detail
 */
export function entryRow({ path, title, category }, detail) {
  return h(
    'a',
    { class: 'row', href: hrefOf(path) },
    rowContent(swatch(categoryColor(category)), title, detail),
  );
}
