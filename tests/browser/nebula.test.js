// The fake server at NEBULA_PORT and its answers are in tests/tests/browser/main.rs.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { HOSTILE, Rig, assertInert, clickNode, labels, pointAt, positions, sees, shown, viewer } from './rig.js';

const vector = (name) => join(import.meta.dirname, `../../nebula-client/tests/vectors/${name}.bin`);

function draw(rig, ...command) {
  const printed = rig.run('dsh-nebula', ...command, '--html', 'out.html', '--port', process.env.NEBULA_PORT);
  assert.notEqual(printed, '');
  return pathToFileURL(join(rig.home, 'out.html')).href;
}

const idOf = (page, label) =>
  page.evaluate(
    (label) =>
      JSON.parse(document.getElementById('data').textContent).payload.nodes.find(
        (node) => node.label === label,
      ).id,
    label,
  );

test('a result is labelled by its keys, has tooltips, and works offline', async (t) => {
  const rig = new Rig(t);
  const page = await rig.open(
    draw(rig, 'query', 'MATCH (n) RETURN n; MATCH p = ()-[]-() RETURN p; RETURN 1'),
    { offline: true },
  );
  await sees(page, '.facts', '5 nodes · 5 edges');
  const edges = ['Act (role=cook)', 'Act (role=lead)', 'Act (role=lead)', 'Act (role=pilot)', 'Knows'];
  assert.deepEqual(await labels(page), ['1', '2', '3', ...edges, 'Low Tide:2004', 'Up North:2019']);
  await pointAt(page, await idOf(page, '2'));
  await sees(page, '.tooltip', /@Actor · :Person.*name林小满/);
  await pointAt(page, await idOf(page, '3'), await idOf(page, 'Up North:2019'));
  await sees(page, '.tooltip', /3 → Up North:2019.*rolecook/);
  await page.getByRole('combobox').fill('tomas');
  await page.keyboard.press('Enter');
  await page.locator('canvas').focus();
  await page.keyboard.press('1');
  assert.equal((await shown(page)).length, 2);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('e');
  await sees(page, '.tooltip', 'Act (role=cook)');
});

/** Presses a copy button, and pastes into the search box. */
async function copied(page, name) {
  await page.getByRole('button', { name, exact: true }).click();
  await page.getByRole('combobox').fill('');
  await page.getByRole('combobox').press('Control+v');
  return page.getByRole('combobox').inputValue();
}

test('a selected node or edge keeps its properties in a panel, to be read whole and copied', async (t) => {
  const rig = new Rig(t);
  const page = await rig.open(draw(rig, 'query', 'MATCH p = ()-[]-() RETURN p'));
  await clickNode(page, await idOf(page, '2'));
  await page.mouse.move(1, 1);
  await sees(page, '.details', /@Actor · :Person.*name林小满/);
  assert.equal(await copied(page, 'Copy name'), '林小满');
  await page.getByRole('combobox').fill('');
  await page.getByRole('button', { name: 'Close' }).click();
  assert.ok(await page.locator('.details').isHidden());

  await pointAt(page, await idOf(page, '3'), await idOf(page, 'Up North:2019'));
  await page.mouse.down();
  await page.mouse.up();
  await sees(page, '.details', /3 → Up North:2019.*rolecook/);
  assert.deepEqual(JSON.parse(await copied(page, 'Copy all as JSON')), { role: 'cook' });

  await page.getByRole('combobox').fill('ada');
  await page.keyboard.press('Enter');
  await sees(page, '.details', 'Ada Quill');
  await page.locator('canvas').focus();
  for (const key of ['ArrowUp', 'e', 'Enter']) await page.keyboard.press(key);
  await sees(page, '.details', / [→~] /);
});

test('a result past every limit says what is drawn, and keeps whole values', async (t) => {
  const rig = new Rig(t);
  const page = await rig.open(draw(rig, 'query', 'RETURN multitude'));
  await sees(page, '.notice', 'Only the first 10000 of 12000 rows were read. Showing 700 of 1000 nodes and 1400 of');
  await page.getByRole('combobox').fill('the end of 77.');
  await page.keyboard.press('Enter');
  await sees(page, '.details dd', /^(word ){40}the end of 77\.$/);
});

test('a schema is cards in layers', async (t) => {
  const rig = new Rig(t),
    page = await rig.open(draw(rig, 'schema'));
  await sees(page, '.facts', '2 node types · 2 edge types');
  const { Actor, Movie } = await positions(page);
  assert.ok(Movie.x > Actor.x + 150);
  assert.deepEqual(await labels(page), ['Act (role)', 'Knows']);
  await pointAt(page, 'Movie');
  assert.deepEqual(await page.locator('.tooltip dt:has(svg)').allTextContents(), ['title', 'year']);
});

test('a large result is lite and capped, and says so', async (t) => {
  const rig = new Rig(t),
    page = await rig.open(draw(rig, 'query', 'MATCH p = ()-[]-() RETURN crowd'));
  await sees(page, '.facts', 'lite mode');
  await sees(page, '.notice', 'Showing 700 of 900 nodes');
  assert.equal((await shown(page)).length, 700);
  for (let step = 0; step < 3; step++) await page.getByRole('button', { name: 'Zoom in' }).click();
  const texts = await labels(page);
  assert.ok(texts.length > 10 && !texts.includes('Knows'));
});

test('script in a value or a statement does nothing', async (t) => {
  const rig = new Rig(t),
    page = await rig.open(draw(rig, 'query', `MATCH (n WHERE n.a = '<!--<script>${HOSTILE}') RETURN trap`));
  await sees(page, '.facts', HOSTILE);
  await pointAt(page, (await shown(page))[0]);
  await sees(page, '.tooltip dd', '<img src=x');
  await sees(page, '.tooltip', 'and 2 more');
  await clickNode(page, (await shown(page))[0]);
  assert.equal(await page.locator('.details dd').count(), 12);
  await page.getByRole('combobox').fill('img');
  await page.getByRole('option').waitFor();
  await assertInert(page);
});

test('a decoded response draws in a sandboxed frame, and takes its host’s theme and language', async (t) => {
  const rig = new Rig(t);
  const html = readFileSync(new URL(draw(rig, 'decode', vector('33_paths'))), 'utf8');
  const page = await rig.open(
    await rig.listen((_, response) => response.setHeader('content-type', 'text/html').end('<body>')),
  );
  await page.evaluate(
    (srcdoc) =>
      document.body.append(
        Object.assign(document.createElement('iframe'), {
          sandbox: 'allow-scripts',
          srcdoc,
          width: 700,
          height: 420,
        }),
      ),
    html,
  );
  const frame = await (await page.locator('iframe').elementHandle()).contentFrame();
  assert.ok((await shown(frame)).length > 1);
  assert.ok(await viewer(frame, (it) => it.labels.length > 0));
  await frame.locator('canvas').focus();
  for (const key of ['ArrowUp', 'Enter']) await page.keyboard.press(key);
  await frame.getByRole('button', { name: 'Copy all as JSON' }).click();
  await sees(frame, '.toast', 'Copied');
  await page.evaluate(() => frames[0].postMessage({ theme: 'dark', lang: 'zh-CN' }, '*'));
  await sees(frame, '[data-theme=dark] h1', '查询结果');
});

test('a result without elements writes no page, and says what to return', (t) => {
  const rig = new Rig(t);
  assert.throws(() => draw(rig, 'query', 'RETURN 1'), /nothing to draw.*RETURN p/);
  assert.ok(!existsSync(join(rig.home, 'out.html')));
});
