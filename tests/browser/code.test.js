import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { HOSTILE, Rig, assertInert, clickNode, pointAt, positions, sees, shown, viewer } from './rig.js';

const SHOP = {
  'shop/cart.py':
    'from shop.tax import rate\n\n\ndef total(items):\n    """Adds it all up."""\n    rate()\n    return sum(items) * rate()\n\n\n' +
    'def checkout(items):\n    total(items)\n    return total(items)\n',
  'shop/tax.py': 'def rate():\n    # 计算税率\n    return table()\n\n\ndef table():\n    return 1.2\n\n\ndef prune():\n    pass\n\n\ndef forgotten():\n    pass\n',
  'shop/store.py':
    'class Store:\n    def save(self):\n        pass\n\n\nclass DiskStore(Store):\n    def save(self):\n        pass\n\n\n' +
    'def keep(store: Store):\n    store.save()\n\n\ndef guess(anything):\n    anything.save()\n',
  'tests/test_cart.py': 'from shop.cart import total\n\n\ndef test_total():\n    assert total([]) == 0\n',
  'jobs.yml': 'nightly:\n  run: tax.prune\n',
};
const TOTAL = 'symbol=shop/cart.py::total';
const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true };

/** A function with so many callers. */
const crowd = (count) => ({
  'hub.py': `def hub():\n    pass\n${Array.from({ length: count }, (_, at) => `def a_caller_with_a_long_name_${at}():\n    hub()\n`).join('')}`,
});

function build(t, files = SHOP) {
  const rig = new Rig(t);
  rig.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text])));
  rig.run('dsh-graphify', 'build', 'app');
  const file = join(rig.home, 'app/graphify-out/graph.html');
  const serve = (...options) => rig.serve('dsh-graphify', '-C', 'app', 'view', ...options);
  return {
    rig,
    file,
    serve,
    view: async (place = '', options = {}) => rig.open(`${(await serve()).url}#${place}`, options),
    saved: (place = '') => rig.open(`${pathToFileURL(file).href}#${place}`, { offline: true }),
  };
}

async function go(page, place) {
  await page.evaluate(async (hash) => {
    const changed = new Promise((resolve) => addEventListener('hashchange', resolve, { once: true }));
    location.hash = hash;
    await changed;
  }, place);
  await page.waitForFunction(() => !document.querySelector('[aria-busy]'));
}

async function rowsOf(page, kind) {
  await page.locator(`.list.${kind}`).first().waitFor();
  const rows = await page.locator(`.list.${kind} .row`).allInnerTexts();
  return rows.map((row) => row.replaceAll('\n', ' | '));
}

async function search(page, query) {
  await page.getByRole('combobox').fill(query);
  await page.keyboard.press('Enter');
}

test('the overview is the tools’, and opens into folders, files and symbols', async (t) => {
  const { rig, view } = build(t);
  const page = await view();
  const { sections } = JSON.parse(rig.run('dsh-graphify', '-C', 'app', 'query', 'overview', '--json'));
  const parts = sections.find((section) => section.kind === 'parts').rows;
  assert.deepEqual(await shown(page), parts.map((part) => `file=${part.file}`).sort());
  const listed = await rowsOf(page, 'parts');
  for (const { file, relation } of parts)
    assert.ok(listed.some((row) => row.startsWith(file.replace('shop/', '')) && row.includes(relation)), file);
  assert.deepEqual(await rowsOf(page, 'testFolders'), ['tests/ | 1 file · test']);

  await page.getByRole('link', { name: 'All files' }).click();
  for (const [heading, next] of [['All files', 'folder=shop/'], ['shop/', 'file=shop/cart.py'], ['cart.py', TOTAL]]) {
    await sees(page, '.panel > h2', heading);
    await clickNode(page, next);
  }
  await sees(page, '.where', 'shop/cart.py:4');
  const [checkout, rate] = ['symbol=shop/cart.py::checkout', 'symbol=shop/tax.py::rate'];
  const places = await positions(page);
  assert.deepEqual(Object.keys(places).sort(), [checkout, TOTAL, rate, 'users']);
  assert.ok(places[checkout].x < places[TOTAL].x && places[TOTAL].x < places[rate].x);
  await page.getByRole('button', { name: '2 layers' }).click();
  await page.getByRole('checkbox').check();
  assert.deepEqual(await shown(page), [checkout, TOTAL, rate, 'symbol=shop/tax.py::table', 'symbol=tests/test_cart.py::test_total']);

  await go(page, 'page=communities');
  await clickNode(page, (await shown(page))[0]);
  assert.ok((await rowsOf(page, 'files')).length > 0);
});

test('every call line is listed apart from definitions, and leads to its source', async (t) => {
  const { view, saved } = build(t);
  const page = await view(TOTAL);
  for (const each of [page, await saved(TOTAL)]) {
    assert.deepEqual(await rowsOf(each, 'callers'), [
      'checkout | calls it at shop/cart.py:11, 12',
      'test_total | calls it at tests/test_cart.py:5 · test',
    ]);
    assert.deepEqual(await rowsOf(each, 'callees'), ['rate | called at lines 6, 7 · defined at shop/tax.py:1']);
  }
  assert.equal(await page.locator('.source code').textContent(), `${SHOP['shop/cart.py'].split('\n').slice(3, 7).join('\n')}\n`);
  await page.locator('.callers').getByRole('link', { name: '12' }).click();
  await sees(page, '.source .marked', 'return total(items)');
  await sees(page, '.panel > h2', 'checkout');
});

test('what the tools know of a symbol with no direct caller is on its page', async (t) => {
  const { rig, view, saved } = build(t, { ...SHOP, 'shop/loose.py': 'def loose(things):\n    things.pop().append(1)\n\n\nclass Bag:\n    def append(self, x):\n        pass\n' });
  const override = 'symbol=shop/store.py::DiskStore.save';
  const [page, snapshot] = [await view(override), await saved(override)];
  const { sections } = JSON.parse(rig.run('dsh-graphify', '-C', 'app', 'callers', 'DiskStore.save', '--json'));
  const names = (kind) => sections.filter((section) => section.kind === kind).flatMap(({ rows }) => rows.map((row) => row.name));
  assert.deepEqual([names('dispatch'), names('ambiguous')], [['keep'], ['guess']]);
  for (const each of [page, snapshot]) {
    await sees(each, '.callers', 'No direct caller was found.');
    await sees(each, '.dispatch h2', 'Callers through Store.save');
    assert.deepEqual(await rowsOf(each, 'dispatch'), ['keep | calls it at shop/store.py:12']);
    assert.deepEqual(await rowsOf(each, 'possibleCallers'), ['guess | may call it at shop/store.py:16']);
    assert.ok((await shown(each)).includes('symbol=shop/store.py::keep'));
    await go(each, 'symbol=shop/loose.py::Bag.append');
    await sees(each, '.callers .warning', '1 call named append stayed unresolved');
  }

  await go(page, 'symbol=shop/tax.py::prune');
  assert.deepEqual(await rowsOf(page, 'mentions'), ['jobs.yml | at jobs.yml:2 | run: tax.prune']);
  assert.doesNotMatch(await page.locator('.panel').innerText(), /Nothing uses/);
  await page.getByRole('link', { name: 'jobs.yml' }).click();
  await sees(page, '.source .marked', 'run: tax.prune');
  await go(page, 'symbol=shop/tax.py::forgotten');
  await sees(page, '.warning', 'Nothing uses this');
  await go(snapshot, 'symbol=shop/tax.py::forgotten');
  await sees(snapshot, '.mentions', 'Not known');
  assert.doesNotMatch(await snapshot.locator('.panel').innerText(), /Nothing uses|None found in/);
});

test('a skipped file and a stale graph are named', async (t) => {
  const { rig, view, saved } = build(t, { ...SHOP, 'shop/packed.js': `${'var a=forgotten(1);'.repeat(3000)}\n` });
  const page = await view('symbol=shop/tax.py::forgotten');
  assert.deepEqual(await rowsOf(page, 'gaps'), ['packed.js | skipped: minified | shop/packed.js']);
  for (const each of [page, await saved()]) {
    await each.getByRole('link', { name: '1 not indexed whole' }).click();
    await each.locator('.problems').getByRole('link', { name: 'packed.js' }).click();
    await sees(each, '.warning', 'This file was skipped: minified');
  }

  rig.write({ 'warn.yaml': 'freshness:\n  mode: warn\n', 'app/late.py': 'def late(): pass\n' });
  const stale = await rig.open((await rig.serve('dsh-graphify', '--config', 'warn.yaml', '-C', 'app', 'view')).url);
  await sees(stale, '.notice', 'STALE GRAPH');
});

test('routes and tables can be browsed', async (t) => {
  const { view, saved } = build(t, {
    'requirements.txt': 'fastapi\n',
    'schema.sql': 'CREATE TABLE orders (id int);\n',
    'api.py':
      'from fastapi import FastAPI\napp = FastAPI()\n\n@app.post("/orders")\ndef place(db):\n    db.execute("INSERT INTO orders VALUES (1)")\n\n' +
      '@app.get("/orders")\ndef listing(db):\n    db.execute("SELECT id FROM orders")\n',
    'web.js': 'export function buy() {\n  return fetch("/orders", { method: "POST" });\n}\n',
  });
  for (const page of [await view(), await saved()]) {
    await page.getByRole('link', { name: 'Routes' }).click();
    assert.deepEqual(await rowsOf(page, 'routes'), ['POST /orders | place · defined at api.py:4', 'GET /orders | listing · defined at api.py:8']);
    await page.getByRole('link', { name: 'POST /orders' }).click();
    assert.match((await rowsOf(page, 'requests'))[0], /^buy .* web\.js:2$/);
    await go(page, '');
    await page.getByRole('link', { name: 'Tables' }).click();
    await page.getByRole('link', { name: 'orders' }).click();
    assert.match((await rowsOf(page, 'writers')).join(), /^place .* api\.py:6$/);
    assert.match((await rowsOf(page, 'readers')).join(), /^listing .* api\.py:10$/);
  }
});

test('search takes names, locations, text and questions, and Enter moves the focus', async (t) => {
  const { view, saved } = build(t, { ...SHOP, ...crowd(30), 'shop/税.py': 'def 退税():\n    pass\n' });
  const page = await view(TOTAL, { permissions: ['clipboard-read'] });
  await page.getByRole('button', { name: 'Copy location' }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, 'shop/cart.py:4');
  const names = { 'DiskStore.save': 'DiskStore.save', [copied]: 'total', 'tax.py::rate': 'rate', 'cart.py:12': 'checkout', 'shop/tax.py': 'tax.py', forgot: 'forgotten', 退税: '退税' };
  for (const each of [page, await saved()]) {
    for (const [query, name] of Object.entries(names)) {
      await search(each, query);
      await sees(each, '.panel > h2', new RegExp(`^${name}$`));
      assert.ok(await each.locator('.panel').evaluate((panel) => panel === document.activeElement), query);
    }
    await each.getByRole('combobox').fill('a_caller');
    await sees(each, '.results .hint', 'The first 20 are shown');
    await each.getByRole('option', { name: 'All results' }).click();
    await sees(each, '.similar h2', '30');
  }
  await page.getByRole('combobox').fill('计算税率');
  await sees(page, '[role=option]', 'shop/tax.py:2');
  await search(page, 'who calls total');
  await sees(page, '.answer h2', '2 callers of total');
  assert.deepEqual((await rowsOf(page, 'answer'))[0], 'checkout | at shop/cart.py:11, 12');
});

test('reload and Back keep the place, the open lists, the layers and the Tests box', async (t) => {
  const { rig, view } = build(t, crowd(700));
  const page = await view('symbol=hub.py::hub');
  const state = async () => ({
    depth: await viewer(page, (it) => it.depth),
    rows: await page.locator('.callers .row').count(),
    top: await page.locator('.panel').evaluate((panel) => panel.scrollTop),
    tests: await page.getByRole('checkbox').isChecked(),
  });
  await page.getByRole('checkbox').check();
  await page.getByRole('button', { name: '3 layers' }).click();
  await page.getByRole('button', { name: '688 more' }).click();
  await sees(page, '.more', '188 more');
  await page.locator('.panel').evaluate((panel) => (panel.scrollTop = 9000));
  await page.waitForFunction(() => history.state.top === 9000);
  const kept = { depth: 3, rows: 512, top: 9000, tests: true };
  await page.reload();
  await sees(page, '.more', '188 more');
  assert.deepEqual(await state(), kept);
  await search(page, 'hub.py');
  await sees(page, '.panel > h2', 'hub.py');
  await page.goBack();
  await sees(page, '.callers .more', '188 more');
  assert.deepEqual(await state(), kept);

  rig.write({ 'app/hub.py': `\n\n${crowd(700)['hub.py']}` });
  await page.reload();
  await sees(page, '.where', 'hub.py:3');
  rig.write({ 'app/hub.py': crowd(700)['hub.py'].replace('def hub', 'def spoke'), 'app/moved.py': 'def hub(): pass\n' });
  await page.reload();
  await sees(page, '.warning', 'not in the project any more');
  assert.deepEqual(await rowsOf(page, 'namesakes'), ['hub | defined at moved.py:1']);
});

test('an empty project explains itself', async (t) => {
  const { view, saved } = build(t, { 'notes.txt': 'nothing yet\n' });
  for (const page of [await view(), await saved()]) await sees(page, '.warning', 'No file was indexed');
});

test('cards are readable with sixteen in a layer, and on a phone', async (t) => {
  const { view } = build(t, crowd(40));
  for (const [options, least] of [[{ viewport: { width: 1280, height: 760 } }, 16], [PHONE, 5]]) {
    const page = await view('symbol=hub.py::hub', options);
    const places = Object.values(await positions(page));
    const { zoom, width, height } = await viewer(page, ({ camera }) => ({ ...camera }));
    assert.ok(places.length >= least + 2, `${places.length} cards`);
    assert.ok(zoom * 13 >= 11, `names are ${zoom * 13} pixels high`);
    assert.ok(places.every(({ x, y }) => x > 40 && x < width - 20 && y > 40 && y < height - 40));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), options.viewport.width);
  }
});

test('a stopped or restarted server, and a damaged file, get words that say what to do', async (t) => {
  const { rig, serve } = build(t);
  const first = await serve();
  const page = await rig.open(first.url);
  await sees(page, '.parts', 'cart.py');
  await first.stop();
  await go(page, TOTAL);
  await sees(page, '[role=alert]', 'start it again');
  const second = await serve('--port', new URL(first.url).port);
  await page.getByRole('button', { name: 'Try again' }).click();
  await sees(page, '[role=alert]', 'token is old');
  await page.reload();
  await sees(page, 'p', 'open the URL that the server printed');

  rig.write({ 'app/graphify-out/graph.json': '{"nodes": [' });
  await page.goto(second.url);
  await sees(page, '[role=alert]', 'dsh-graphify build');
});

test('the server sends only what is shown, and no ignored or secret file', async (t) => {
  const { rig, view } = build(t, { ...SHOP, ...crowd(700), '.env': 'KEY=LEAK\n', '.graphifyignore': 'local.txt\n', 'local.txt': 'LEAK\n' });
  rig.write({ 'outside.txt': 'LEAK\n' });
  const page = await view(TOTAL);
  const replies = [];
  // The browser forgets a reply that arrives as the page reloads.
  page.on('response', (response) => replies.push(response.text().catch(() => '')));
  await page.reload();
  await sees(page, '.callers', 'checkout');
  for (const path of ['.env', 'local.txt', '../outside.txt', join(rig.home, 'outside.txt')]) {
    await go(page, `file=${path}`);
    await sees(page, '.warning', /secrets|not in the project/);
  }
  const sent = (await Promise.all(replies)).join();
  assert.match(sent, /checkout/);
  assert.doesNotMatch(sent, /a_caller|LEAK/);
});

test('graph.html holds no source, comment, signature or heading', async (t) => {
  const { file, saved } = build(t, {
    'pkg/__init__.py': '"""The LEAK package of ours."""\ndef login(pin=987654321, mode: "LEAK" = None):\n    """Log in as LEAK."""\n    return "LEAK"\n',
    'README.md': '# Staging is LEAK\n\nCall `login` with LEAK.\n\n## More LEAK\n',
    'lone.md': '# LEAK alone\n\n## LEAK again\n',
    'deno.ts': 'import { a } from "https://me:LEAK@example.invalid/a.ts";\ntype Key = "LEAK";\nexport function use(key: Key) { a(); }\n',
  });
  assert.doesNotMatch(readFileSync(file, 'utf8'), /LEAK|987654321/);
  const page = await saved('symbol=pkg/__init__.py::login');
  assert.deepEqual(await rowsOf(page, 'importers'), ['README.md | at README.md:3']);
  await page.getByRole('combobox').fill('staging');
  await sees(page, '.results .hint', 'searches names and paths only');
});

test('graph.html of a large project stays small, and says what it leaves out', async (t) => {
  const name = (file, at) => `f${file}_${at}_${'long'.repeat(50)}`;
  const source = (file) => Array.from({ length: 150 }, (_, at) => `def ${name(file, at)}(): pass\n`).join('');
  const files = Array.from({ length: 200 }, (_, file) => [`part/m${file}.py`, source(file)]);
  const { file, saved } = build(t, { ...Object.fromEntries(files), ...crowd(300) });
  assert.ok(statSync(file).size < 9e6, `${statSync(file).size} bytes`);
  const page = await saved('symbol=hub.py::hub');
  await page.getByRole('button', { name: '288 more' }).click();
  await sees(page, '.callers .note', 'leaves out 100 more');
  await go(page, `symbol=part/m99.py::${name(99, 149)}`);
  await sees(page, '.warning', 'to stay small');
});

test('only a build writes graph.html', async (t) => {
  const { rig, file } = build(t);
  rmSync(file);
  for (const command of [['update'], ['callers', 'total'], ['build', '--no-viz']]) {
    rig.write({ 'app/extra.py': `def ${command[0]}(): pass\n` });
    rig.run('dsh-graphify', '-C', 'app', ...command);
    assert.ok(!existsSync(file), command[0]);
  }
  rig.write({ 'mine.txt': 'mine' });
  symlinkSync(join(rig.home, 'mine.txt'), file);
  rig.run('dsh-graphify', 'build', 'app');
  assert.equal(readFileSync(join(rig.home, 'mine.txt'), 'utf8'), 'mine');
});

test('script in a name, a path or a comment does nothing', async (t) => {
  const path = '<img src=x onerror=pwned=1> 100%#&+.py';
  const { view, saved } = build(t, {
    [path]: `def trap(a: '${HOSTILE}'):\n    '''<!--<script>${HOSTILE}'''\n`,
    '<!--<script>/<script>.py': 'def other(): pass\n',
    'README.md': `# \`${HOSTILE}\`\n`,
  });
  const served = await view();
  for (const page of [await saved(), served]) {
    await page.getByRole('combobox').fill('pwned');
    await sees(page, '[role=option]', 'onerror');
    await assertInert(page);
    await search(page, 'trap');
    await sees(page, '.where', `${path}:1`);
    await pointAt(page, `symbol=${path}::trap`);
    await sees(page, '.tooltip', 'onerror');
    await assertInert(page);
  }
  await sees(served, '.source', HOSTILE);
});
