// Starts the page that `view` serves. It asks the server for each sheet.

/** @import { RawSheet } from './sheet.js' */
import { call } from '../shell/api.js';
import { pageData } from '../shell/dom.js';
import { start } from './page.js';
import { Catalog, partsOf } from './sheet.js';

/**
 * @param {string} route
 * @param {object} body
 */
async function load(route, body) {
  const { catalog, sheets, files, problems, notice } = await call(route, body);
  const reader = new Catalog(catalog);
  return { files, problems, notice, sheets: sheets.map((/** @type {RawSheet} */ raw) => reader.sheet(raw)) };
}

start({
  project: pageData().project,
  isSnapshot: false,
  async open(place, rows, line) {
    const { sheets, ...facts } = await load('sheet', { place: partsOf(place.toWellFormed()), rows, line });
    return { ...facts, sheet: sheets[0] };
  },
  async neighbours(items, side) {
    const symbols = items.map((item) => partsOf(item.id).name);
    return (await load('neighbours', { symbols, side })).sheets;
  },
});
