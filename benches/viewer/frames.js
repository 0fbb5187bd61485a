// Frame times of the viewer in headless Chromium, through `dsh-knowledge web` on generated vaults.
// Usage: cargo build --release --bin dsh-knowledge && node benches/viewer/frames.js

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Binaries, launchChromium } from '../../tests/browser/programs.js';

/** `strays` is the share of links that leave their topic. Random links are the longest, and the worst case. */
const CASES = [
  { nodes: 304, edges: 601, strays: 0.1 },
  { nodes: 3000, edges: 9000, strays: 0.1 },
  { nodes: 3000, edges: 9000, strays: 1 },
  { nodes: 10000, edges: 30000, strays: 0.1 },
  { nodes: 10000, edges: 30000, strays: 1 },
  { nodes: 100000, edges: 300000, strays: 0.1 },
];
const CATEGORIES = ['概念', '人物', '事物', '事件'];

/**
 * @param {string} root
 * @param {(typeof CASES)[number]} size
 */
function writeVault(root, { nodes, edges, strays }) {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const topics = Math.round(Math.sqrt(nodes) / 3);
  const links = Array.from({ length: nodes }, () => new Set());
  for (let made = 0, turn = 0; made < edges; turn++) {
    const from = turn % nodes,
      inTopic = (from % topics) + topics * Math.floor(random() ** 3 * Math.floor(nodes / topics));
    const to = random() < strays ? Math.floor(random() * nodes) : inTopic;
    if (to === from || links[from].has(to) || links[to].has(from)) continue;
    links[from].add(to);
    made++;
  }
  for (const category of CATEGORIES) mkdirSync(join(root, 'wiki', category), { recursive: true });
  links.forEach((targets, page) => {
    const text = [...targets].map((to) => `- [[Page ${to}]]\n`).join('');
    writeFileSync(
      join(root, 'wiki', CATEGORIES[(page % topics) % 4], `Page ${page}.md`),
      `# Page ${page}\n\n${text}`,
    );
  });
}

/** Runs in the page. A frame's time is from its start to the next one's, so it includes compositing. */
async function measure() {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
  const viewer = /** @type {import('../../bins/web/viewer/viewer.js').Viewer} */ (
    document.querySelector('graph-viewer')
  );
  const canvas = /** @type {HTMLCanvasElement} */ (viewer.querySelector('canvas'));
  const key = (/** @type {string} */ key, shiftKey = false) =>
    canvas.dispatchEvent(new KeyboardEvent('keydown', { key, shiftKey }));
  /** @param {(count: number) => unknown} act Called before each frame, until it gives false. */
  async function time(act) {
    /** @type {number[]} */
    const times = [];
    for (let last = await frame(); act(times.length) !== false;) times.push(-last + (last = await frame()));
    while (!viewer.isResting) await frame();
    times.sort((a, b) => a - b);
    return times.length > 40
      ? [0.5, 0.95].map((rank) => times[Math.floor(times.length * rank)].toFixed(1)).join(' / ')
      : 'done at once';
  }
  const pan = () =>
    time((count) => count < 96 && (key((count + 2) % 8 < 4 ? 'ArrowLeft' : 'ArrowRight', true), true));

  while (viewer.shown.length === 0) await frame();
  key('0');
  await frame();
  const first = `${(await frame()).toFixed(0)} ms`;
  const layout = await time(() => !viewer.isResting);
  const panning = await pan();
  const zooming = await time((count) => count < 96 && (viewer.zoomBy(count < 48 ? 1.05 : 1 / 1.05), true));
  viewer.zoomBy(3);
  await time(() => !viewer.isResting);
  return [viewer.shown.length, first, layout, panning, zooming, await pan()];
}

// Without these flags no frame would be shorter than the screen's 16.7 ms.
const browser = await launchChromium(['--disable-frame-rate-limit', '--disable-gpu-vsync']);
console.log(
  '| Edges | Links | Nodes | First picture | Laying out | Panning | Zooming | Panning at 3x |\n|---|---|---|---|---|---|---|---|',
);
for (const size of CASES) {
  const home = mkdtempSync(join(tmpdir(), 'dsh-frames-'));
  writeVault(join(home, 'vault'), size);
  const server = await new Binaries(home).serve('dsh-knowledge', 'web', '--root', 'vault');
  try {
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
    await page.goto(server.url);
    console.log(
      `| ${[size.edges, size.strays < 1 ? 'by topic' : 'random', ...(await page.evaluate(measure))].join(' | ')} |`,
    );
    await page.close();
  } finally {
    await server.stop();
    rmSync(home, { recursive: true });
  }
}
await browser.close();
