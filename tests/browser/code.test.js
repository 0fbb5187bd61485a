import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { HOSTILE, Rig, assertInert, clickNode, pointAt, positions, sees, shown } from './rig.js';

const PROJECT = {
  'app/shop/cart.py':
    'from shop.tax import rate\n\n\ndef total(items):\n    """Adds it all up."""\n    return sum(items) * rate()\n\n\ndef checkout(items):\n    return total(items)\n',
  'app/shop/tax.py': 'def rate():\n    return table()\n\n\ndef table():\n    return 1.2\n',
  'app/tests/test_cart.py': 'from shop.cart import total\n\n\ndef test_total():\n    assert total([]) == 0\n',
};

function build(t, files = PROJECT) {
  const rig = new Rig(t);
  rig.write(files);
  rig.run('dsh-graphify', 'build', 'app');
  return { rig, file: join(rig.home, 'app/graphify-out/graph.html') };
}

const rowsOf = (page, title) =>
  page
    .locator('.list', { has: page.locator('h2', { hasText: title }) })
    .locator('.row')
    .allTextContents();

test('communities open into files and symbols, with callers, callees and places', async (t) => {
  const { rig } = build(t),
    page = await rig.open((await rig.serve('dsh-graphify', '-C', 'app', 'view')).url);
  const communities = await shown(page);
  assert.ok(communities.length > 0 && communities.every((id) => id.startsWith('community=')));
  await page.getByRole('combobox').fill('cart.py');
  await page.keyboard.press('Enter');
  await sees(page, '.panel > h2', 'cart.py');
  const community = (await page.locator('nav a').nth(1).getAttribute('href')).slice(1);
  await page.getByRole('link', { name: 'Overview' }).click();
  await sees(page, '.panel', 'Communities');

  const [cart, total, checkout, rate] = [
    'file=shop/cart.py',
    'symbol=shop/cart.py::total',
    'symbol=shop/cart.py::checkout',
    'symbol=shop/tax.py::rate',
  ];
  for (const [id, next] of [
    [community, 'Files'],
    [cart, 'Symbols'],
    [total, 'Callers'],
  ]) {
    await clickNode(page, id);
    await sees(page, '.list h2', next);
  }
  await sees(page, '.where', 'shop/cart.py:4');
  await sees(page, '.panel', 'Adds it all up.');
  assert.deepEqual(await rowsOf(page, 'Callers'), [
    'checkoutshop/cart.py:10',
    'test_totaltests/test_cart.py:5',
  ]);
  assert.deepEqual(await rowsOf(page, 'Callees'), ['rateshop/tax.py:1']);
  const places = await positions(page);
  assert.equal(Object.keys(places).length, 3);
  assert.ok(places[checkout].x < places[total].x && places[total].x < places[rate].x);
  await page.getByRole('button', { name: '2 layers' }).click();
  await page.getByRole('checkbox').check();
  assert.equal((await shown(page)).length, 5);

  rig.write({ 'app/shop/cart.py': `\n\n${PROJECT['app/shop/cart.py']}` });
  await page.reload();
  await sees(page, '.where', 'shop/cart.py:6');
});

test('only a build writes graph.html, and it works offline', async (t) => {
  const { rig, file } = build(t);
  const page = await rig.open(pathToFileURL(file).href, { offline: true });
  await sees(page, '.facts', '3 files · 5 symbols');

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
  const path = '<img src=x onerror=pwned=1> 100%#.py';
  const { rig, file } = build(t, {
    [`app/${path}`]: `def trap(a: '${HOSTILE}'):\n    '''<!--<script>${HOSTILE}'''\n`,
    'app/README.md': `# \`${HOSTILE}\`\n`,
  });
  const page = await rig.open(pathToFileURL(file).href);
  await page.getByRole('combobox').fill('pwned');
  await sees(page, '[role=option]', 'onerror');
  await assertInert(page);
  await page.getByRole('combobox').fill('trap');
  await page.keyboard.press('Enter');
  await sees(page, '.where', `${path}:1`);
  await sees(page, '.panel pre', HOSTILE);
  await pointAt(page, `symbol=${path}::trap`);
  await sees(page, '.tooltip', '<script>');
  await assertInert(page);
});
