// What every browser test needs. A page fails its test if it logs an error or asks for a foreign URL.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after } from 'node:test';
import { Binaries, launchChromium } from './programs.js';

export const HOSTILE = `</script><img src=x onerror="window.pwned=1"><script>window.pwned=1</script>`;

let browser;
after(async () => (await browser)?.close());

export class Rig extends Binaries {
  #cleanups = [];
  #faults = [];

  constructor(test) {
    super(mkdtempSync(join(tmpdir(), 'dsh-browser-')));
    this.home = this.options.cwd;
    test.after(async () => {
      for (const cleanup of this.#cleanups.reverse()) await cleanup();
      rmSync(this.home, { recursive: true });
      assert.deepEqual(this.#faults, []);
    });
  }

  write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.home, path)), { recursive: true });
      writeFileSync(join(this.home, path), text);
    }
  }

  async serve(...command) {
    const server = await super.serve(...command);
    this.#cleanups.push(server.stop);
    return server;
  }

  /** A server of the test's own, on loopback. Resolves to its origin. */
  async listen(handler) {
    const server = createServer(handler).listen(0, '127.0.0.1');
    await once(server, 'listening');
    this.#cleanups.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  async open(url, options = {}) {
    const context = await (
      await (browser ??= launchChromium())
    ).newContext({ viewport: { width: 1280, height: 800 }, locale: 'en', ...options });
    this.#cleanups.push(() => context.close());
    const page = await context.newPage();
    page.on('pageerror', (error) => this.#faults.push(error.stack));
    page.on('console', (message) => {
      // A refusal by the API is logged too, and is an answer like any other.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
        this.#faults.push(message.text());
    });
    page.on(
      'request',
      (request) => new URL(request.url()).origin === new URL(url).origin || this.#faults.push(request.url()),
    );
    await page.goto(url);
    return page;
  }
}

/** Calls `read` with the viewer, once that is at rest. */
export async function viewer(page, read, argument) {
  await page.waitForFunction(() => document.querySelector('graph-viewer')?.isResting && !document.querySelector('[aria-busy]'));
  return page.locator('graph-viewer').evaluate(read, argument);
}

export const shown = (page) => viewer(page, (it) => it.shown.sort());
export const labels = (page) => viewer(page, (it) => it.labels.map((label) => label.text).sort());
export const positions = (page) =>
  viewer(page, (it) => Object.fromEntries(it.shown.map((id) => [id, it.locate(id)])));

/** Moves the mouse to a node, or to the middle between two, and returns the place. */
export async function pointAt(page, id, other = id) {
  const [all, box] = [await positions(page), await page.locator('canvas').boundingBox()];
  const place = { x: box.x + (all[id].x + all[other].x) / 2, y: box.y + (all[id].y + all[other].y) / 2 };
  await page.mouse.move(place.x, place.y);
  return place;
}

export async function clickNode(page, id) {
  const { x, y } = await pointAt(page, id);
  await page.mouse.click(x, y);
}

/** Waits until an element holds a text. */
export const sees = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

export async function assertInert(page) {
  assert.equal(await page.evaluate(() => window.pwned), undefined);
  assert.equal(
    await page
      .locator('img, iframe, object, embed, video, form, body style, body link, body meta, [onerror]')
      .count(),
    0,
  );
  assert.equal(await page.locator('script').count(), 2);
}
