// The viewer itself, on the knowledge page.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig, labels, pointAt, positions, sees, shown, viewer } from './rig.js';

async function open(t, count, linksOf, options) {
  const rig = new Rig(t);
  const note = (at) => [
    `vault/n${at}.md`,
    `# Note number ${at}\n\n${linksOf(at)
      .map((to) => `[[n${to}]]`)
      .join(' ')}\n`,
  ];
  rig.write(Object.fromEntries(Array.from({ length: count }, (_, at) => note(at))));
  const page = await rig.open(
    `${(await rig.serve('dsh-knowledge', 'web', '--root', 'vault')).url}#page=n0`,
    options,
  );
  await sees(page, 'article h1', 'Note number 0');
  return { rig, page };
}

const chain = (at) => (at ? [at - 1] : []);
const tree = (at) => (at ? [Math.floor((at - 1) / 4)] : []);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const near = (a, b) =>
  assert.ok(Math.hypot(a.x - b.x, a.y - b.y) < 2, `${JSON.stringify(a)} is not at ${JSON.stringify(b)}`);

/** How many pixels near a node have the colour of a note. */
const inkAt = (page, id) =>
  viewer(
    page,
    (it, id) => {
      const { x, y } = it.locate(id),
        { data } = it
          .querySelector('canvas')
          .getContext('2d')
          .getImageData(x - 2, y - 2, 4, 4);
      return data.filter((red, at) => at % 4 === 0 && data[at + 2] - red > 90).length;
    },
    id,
  );

test('a local view is 2 layers deep, and can be 1 to 5 or all', async (t) => {
  const { page } = await open(t, 9, chain);
  assert.deepEqual(await shown(page), ['n0', 'n1', 'n2']);
  for (const depth of [1, 3, 4, 5]) {
    await page.getByRole('button', { name: `${depth} layer` }).click();
    assert.equal((await shown(page)).length, depth + 1);
  }
  await press(page, 'All');
  await press(page, 'Layered layout');
  const places = Object.values(await positions(page));
  assert.equal(places.length, 9);
  places
    .slice(1)
    .forEach((place, at) => assert.ok(place.x > places[at].x && Math.abs(place.y - places[at].y) < 1));
});

test('zoom keeps the point under the pointer, and pan, drag and fit do as they say', async (t) => {
  const { page } = await open(t, 21, tree);
  const start = await positions(page),
    zoom = () => viewer(page, (it) => it.camera.zoom),
    fitted = await zoom();
  await pointAt(page, 'n2');
  await sees(page, '.tooltip', 'Note number 2');
  await page.mouse.wheel(0, -200);
  await page.waitForFunction(
    (before) => document.querySelector('graph-viewer').camera.zoom > before * 1.2,
    fitted,
  );
  near((await positions(page)).n2, start.n2);

  await page.mouse.dblclick(30, 140);
  near((await positions(page)).n7, start.n7);
  const drag = async ({ x, y }) => {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + 50, y + 30, { steps: 3 });
    await page.mouse.up();
  };
  await drag({ x: 30, y: 140 });
  near((await positions(page)).n7, { x: start.n7.x + 50, y: start.n7.y + 30 });
  await drag(await pointAt(page, 'n7'));
  near((await positions(page)).n7, { x: start.n7.x + 100, y: start.n7.y + 60 });
  assert.match(page.url(), /page=n0$/);
});

test('new data keeps positions and view, in both layouts', async (t) => {
  const { rig, page } = await open(t, 21, tree);
  for (const layout of ['Force-directed layout', 'Layered layout']) {
    await press(page, layout);
    await press(page, 'Zoom in (+)');
    const before = await positions(page),
      id = `new ${layout}`;
    rig.write({ [`vault/${id}.md`]: '[[n1]]' });
    await page.waitForFunction((id) => document.querySelector('graph-viewer').locate(id), id);
    const { [id]: added, ...others } = await positions(page);
    assert.deepEqual(others, before);
    assert.ok(Object.values(others).every(({ x, y }) => Math.hypot(x - added.x, y - added.y) > 10));
  }
});

for (const count of [150, 1200]) {
  test(`among ${count} nodes, labels never overlap and a search dims the rest`, async (t) => {
    const { page } = await open(t, count, tree);
    await press(page, 'All');
    assert.ok((await inkAt(page, 'n9')) > 0);
    await page.getByRole('combobox').fill('n77');
    await page.getByRole('option').first().waitFor();
    assert.equal(await inkAt(page, 'n9'), 0);
    assert.ok((await inkAt(page, 'n77')) > 0);
    assert.ok((await labels(page)).includes('Note number 77'));
    await page.keyboard.press('Escape');
    for (let step = 0; step < 3; step++) {
      const boxes = await viewer(page, (it) => it.labels);
      assert.ok(boxes.length >= 10 && boxes.length <= 220, `${boxes.length} labels`);
      const apart = (a, b) => a.left + a.width <= b.left || a.top + a.height <= b.top;
      boxes.forEach((a, at) => boxes.slice(0, at).forEach((b) => assert.ok(apart(a, b) || apart(b, a))));
      await press(page, 'Zoom in (+)');
    }
  });
}

test('the keyboard alone moves through the graph and opens a page', async (t) => {
  const { page } = await open(t, 5, chain);
  await press(page, 'Layered layout');
  await shown(page);
  await page.locator('canvas').focus();
  await page.keyboard.press('ArrowRight');
  await sees(page, '.tooltip', 'Note number 0');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Enter');
  await sees(page, 'article h1', 'Note number 1');
  await page.keyboard.press('1');
  assert.deepEqual(await shown(page), ['n0', 'n1', 'n2']);
  await page.keyboard.press('/');
  await page.keyboard.type('number 4');
  await page.keyboard.press('Enter');
  await sees(page, 'article h1', 'Note number 4');
});

test('theme and language follow the system, then the user; a narrow page does not overflow', async (t) => {
  const { page } = await open(t, 5, chain, {
    colorScheme: 'dark',
    locale: 'zh-CN',
    viewport: { width: 360, height: 700 },
  });
  const background = () =>
    viewer(page, (it) => it.querySelector('canvas').getContext('2d').getImageData(0, 0, 1, 1).data[0]);
  await sees(page, 'h1', '知识图谱');
  assert.ok((await background()) < 50);
  await press(page, '浅色或深色');
  await press(page, 'EN');
  await sees(page, '.facts', '5 pages');
  assert.ok((await background()) > 200);
  await page.reload();
  await sees(page, 'article h1', 'Note number 0');
  await sees(page, 'h1', 'Knowledge graph');
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const [graph, text] = await Promise.all(
    ['canvas', '.reader'].map((part) => page.locator(part).boundingBox()),
  );
  assert.ok(graph.height > 200 && text.height > 200 && text.y >= graph.y + graph.height);
});
