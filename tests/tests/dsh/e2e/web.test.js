// `dsh web` in Chromium, with all four plugins. The tests share one DSH and run in order.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { request } from 'node:http';
import { after, afterEach, test } from 'node:test';

import { launchChromium } from '../../../browser/programs.js';
import { CONFIGS, Home, PASSWORD, PRODUCTS, connectionId, until } from './home.js';
import { ScriptedModel } from './model.js';

const model = await new ScriptedModel().listen();
const home = new Home(model);
const fromRow = { cbm: { ...CONFIGS.cbm, env: { ROW_TOKEN: 'stays in the row' } } };
for (const product of PRODUCTS) home.install(product, fromRow[product]);
home.write('dsh home/.credentials.yaml', `NEBULA_PASSWORD: ${PASSWORD}\n`);
home.env.DSH_TOOLS_MODE = 'both';
const [{ url, pid: dshPid }, browser] = await Promise.all([home.web(), launchChromium()]);
after(() => browser.close());

const askDsh = (method, payload) => send(`/api/${method}`, {}, JSON.stringify({ type: 'client-request', rpcId: '1', method, payload }));
for (const path of [home.repository('shop', 'checkout'), home.repository('bank', 'transfer')]) {
  await askDsh('workspace.create', { path });
}
const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, locale: 'en' });
page.setDefaultTimeout(60_000);
const faults = [];
page.on('pageerror', (error) => faults.push(error.stack));
afterEach(async (t) => {
  await photograph(t.name);
  assert.deepEqual(faults.splice(0), []);
});
await page.goto(url);
await press('Continue');

/** Set `SCREENSHOTS` to a folder to see what the tests saw. */
async function photograph(name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name.replace(/\W+/g, '-').slice(0, 30)}.png` });
}

function press(name, within = page) {
  return within.getByRole('button', { name, exact: true }).last().click();
}

const sees = (text, within = page) => within.getByText(text).last().waitFor();

async function newSession(workspace) {
  await page.getByRole('treeitem').filter({ hasText: workspace }).first().hover();
  await page.getByRole('button', { name: new RegExp(`new session in ${workspace}`, 'i') }).click();
  await page.locator('[data-chat-flow-kind]').first().waitFor({ state: 'detached' });
  // Until the switch is through, a line would go to the session before.
  await page.getByRole('button', { name: 'Choose workspace' }).filter({ hasText: workspace }).waitFor();
}

async function type(line) {
  await page.locator('textarea').fill(line);
  await page.keyboard.press('Enter');
}

async function take(...plan) {
  const turn = model.plan(...plan);
  const turns = await page.locator('[data-turn-tail]').count();
  await type(turn.task);
  await page.locator('[data-turn-tail]').nth(turns).waitFor();
  return turn.results;
}

test('/graphify shows its card in an empty session, and again after a reload', async () => {
  await newSession('shop');
  const cards = page.getByRole('region', { name: 'Graphify' });
  const forms = [
    [' ', /DoneBuilt .*shop/],
    [' update . --force --code-only', /Done/],
    [' "../bank" --no-viz', /DoneBuilt .*bank/],
    [' help', /Done.*\/graphify status/s],
    [' status', /DoneGraphify Status/],
    [' stats', /Failed.*neither a folder nor a command/],
    [' update --quick', /Failed.*unexpected argument '--quick'/],
  ];
  for (const [at, [form, hasText]] of forms.entries()) {
    await type(`/graphify${form}`);
    await cards.nth(at).filter({ hasText }).waitFor();
  }
  assert.deepEqual(['shop', 'bank'].map((name) => fs.existsSync(home.path(`${name}/graphify-out/graph.html`))), [true, false]);
  await page.reload();
  await cards.first().filter({ hasText: forms[0][1] }).waitFor();
});

test('a reload does not cancel /graphify', async () => {
  const server = Number(execFileSync('pgrep', ['-P', String(dshPid), '-x', 'dsh-graphify']));
  const card = page.getByRole('region', { name: 'Graphify' }).last();
  process.kill(server, 'SIGSTOP');
  try {
    await type('/graphify ../bank --no-viz');
    await card.filter({ hasText: 'Running' }).waitFor();
    await page.reload();
    await card.filter({ hasText: 'Running' }).waitFor();
  } finally {
    process.kill(server, 'SIGCONT');
  }
  await card.filter({ hasText: /DoneBuilt .*bank/ }).waitFor();
});

test('two sessions answer from their own graphs, and an edit shows in the next answer', async () => {
  const callers = async (task) => (await take(task, [['query_graph', { question: 'who calls settle' }]]))[0];
  const named = (answer) => ['checkout', 'transfer', 'audit'].filter((name) => answer.includes(name));
  assert.deepEqual(named(await callers('Who settles in the shop?')), ['checkout']);
  await newSession('bank');
  assert.deepEqual(named(await callers('Who settles in the bank?')), ['transfer']);
  fs.appendFileSync(home.path('bank/ledger.py'), '\n\ndef audit():\n    settle()\n');
  assert.deepEqual(named(await callers('And now?')), ['transfer', 'audit']);
});

test('saved text is organized by the host model, and a later session finds it', async () => {
  model.organize = (note) => ({
    pages: [{ title: note.split(' ')[0], category: '事物', summary: 'Filed by the zeppelin clerk.', keyPoints: [note] }],
  });
  await newSession('shop');
  const [own, first, second] = ['Kite is our sync protocol.', 'Lanternfish compacts **logs**.', 'Marlin ships them at dawn.'];
  await take(own, [], `${first}\n\n${second}\n\nOsprey watches the queue.`);
  const saveItem = page.getByRole('menuitem', { name: 'Save to knowledge base' });

  await page.getByText(second).click({ clickCount: 3 });
  await photograph('selection');
  await press('Save to knowledge base', page.locator('.dshg-popup'));
  await sees('Saved “Marlin');
  await page.getByText('Osprey watches').click({ clickCount: 3 });
  await page.getByText('Osprey watches').click({ button: 'right', position: { x: 20, y: 10 } });
  await saveItem.click();
  await sees('Saved “Osprey');
  await page.locator('[data-chat-flow-kind="user"]').getByText(own).click({ button: 'right' });
  await photograph('menu');
  await saveItem.click();
  await sees('Saved “Kite');
  await press('Save to knowledge base');
  await sees('Saved “Lanternfish');

  const done = () => JSON.parse(home.run('knowledge', 'status', '--json')).queue.recent.filter((job) => job.status === 'done');
  await until(() => done().length === 4);
  const raw = fs.readdirSync(home.path('dsh home/knowledge/资料')).map((name) => home.read(`dsh home/knowledge/资料/${name}`));
  for (const [source, text] of [['selection', second], ['selection', 'Osprey'], ['user', own], ['assistant', `${first}\n\n${second}`]]) {
    assert.ok(raw.some((note) => new RegExp(`source: "?${source}`).test(note) && note.includes(text)), `${text} in ${raw}`);
  }
  const asked = model.requests.findLast(({ messages }) => messages.at(-1).content.includes('<note>'));
  const selected = model.requests.find(({ tools }) => tools).model;
  assert.deepEqual([asked.model, asked.max_tokens, asked.thinking], [selected, 4000, { type: 'disabled' }]);

  await newSession('bank');
  const [found] = await take('What did the clerk file?', [['knowledge_search', { query: 'zeppelin clerk' }]]);
  assert.match(found, /wiki\/事物\/Kite/);

  await press('Knowledge Graph');
  await sees(`Idle · ${selected}`, page.frameLocator('.dshg-panel iframe'));
  await sees('关键点', page.frameLocator('.dshg-panel iframe').locator('article'));
  await photograph('wiki');
  await press('Back to chat', page.locator('.dshg-panel'));
});

test('a selection is saved as Markdown, and the book saves all of a reply once', async () => {
  await newSession('shop');
  const markdown = [
    '## Heron',
    'It costs $n^2$ **steps**, says `bench`.',
    '$$\nx = \\frac{a}{b}\n$$',
    '```python\ndef fly():\n\n\n    return 1\n```',
    '1. one\n   - inner\n2. two',
    '| a | b |\n| --- | --- |\n| 1 | 2 |',
    'That is all.',
  ].join('\n\n');
  await take('Explain the heron', [['knowledge_search', { query: 'heron' }, 'Ibis looks first.']], markdown);
  const saved = async (act) => (await Promise.all([page.waitForRequest(/api\/save/), act()]))[0].postDataJSON().text;
  const ends = await Promise.all([page.getByRole('heading', { name: 'Heron' }), page.getByText('That is all.')].map((end) => end.elementHandle()));
  await page.locator('textarea').blur();
  await page.evaluate(([first, last]) => first.ownerDocument.getSelection().setBaseAndExtent(first, 0, last, 1), ends);
  assert.equal(await saved(() => press('Save to knowledge base', page.locator('.dshg-popup'))), markdown);
  assert.equal(await saved(() => press('Save to knowledge base')), `Ibis looks first.\n\n${markdown}`);
  await sees('Saved “Ibis');
  await page.reload();
  await page.getByRole('button', { name: 'Saved to knowledge base' }).waitFor();
});

test("a program's Nebula result has a card too", async () => {
  await newSession('bank');
  const code = `const { connectionId } = (await tools.nebula_connect({})).structuredContent;
    await tools.nebula_execute({ connectionId, gql: 'MATCH p = ()-[]-() RETURN p' });`;
  await take('Run a program', [['run_code', { code, description: 'Read the movies' }]]);
  await page.reload();
  const card = page.getByRole('region', { name: 'NebulaGraph result' });
  await card.scrollIntoViewIfNeeded();
  await sees('5 nodes · 5 edges', card.frameLocator('iframe'));
  assert.ok(!JSON.stringify(model.requests).includes('dshGraphs'));
});

test('a turn draws its last Nebula graph, and the password stays out', async () => {
  await newSession('shop');
  const execute = (gql) => (results) => ['nebula_execute', { connectionId: connectionId(results), gql }];
  const statements = ['MATCH (n) RETURN n', 'MATCH p = ()-[]-() RETURN p', 'RETURN 1'];
  const results = await take('Show the movies', [['nebula_connect'], ...statements.map(execute)]);
  const cards = page.getByRole('region', { name: 'NebulaGraph result' });
  const drawn = (card, text) => card.scrollIntoViewIfNeeded().then(() => sees(text, card.frameLocator('iframe')));
  await drawn(cards, '5 nodes · 5 edges');
  await photograph('nebula');

  await take('Show the schema', [['nebula_schema', { connectionId: connectionId(results) }]]);
  await page.reload();
  await drawn(cards.first(), statements[1]);
  await drawn(cards.nth(1), /2 node types/);
  assert.equal(await cards.count(), 2);
  await page.emulateMedia({ colorScheme: 'dark' });
  await cards.nth(1).frameLocator('iframe').locator('html[data-theme=dark]').waitFor();
  await until(() => home.sessionLogs().includes('Finished: Show the schema'));
  assert.ok(!(home.sessionLogs() + JSON.stringify(model.requests)).includes(PASSWORD));
});

test("the bridge's card saves, resets and restarts", async () => {
  await press('Settings');
  await press('Plugins');
  const card = page.getByRole('listitem', { name: 'codebase-memory-mcp' });
  const reaches = (hasText) => card.getByRole('status').filter({ hasText }).waitFor();
  await reaches('ready');
  await sees(/1\d tools/, card);

  await card.getByLabel('(env)').fill('no equals sign');
  await press('Save', card);
  await sees('line 1 is not NAME=value', card);
  await card.getByLabel('(env)').fill('');
  await press('Save', card);
  await sees("ROW_TOKEN is set by the plugin's row", card);
  await card.getByLabel('(env)').fill('LICENCE_KEY=opensesame\nROW_TOKEN=••••••');
  await card.getByLabel('(exePath)').fill(home.path('no-such-server'));
  await press('Save', card);
  await reaches('error');
  await sees(/Last error: .*no-such-server/, card);
  await photograph('bridge');
  assert.equal(await card.getByLabel('(env)').inputValue(), 'LICENCE_KEY=••••••\nROW_TOKEN=••••••');
  await card.getByLabel('(env)').fill('LICENCE_KEY=••••••\nROW_TOKEN=••••••\nMORE=yes');
  await press('Save', card);
  await until(() => /LICENCE_KEY: opensesame\s+MORE/.test(home.read('dsh home/settings.yaml')));
  assert.doesNotMatch(home.read('dsh home/settings.yaml'), /ROW_TOKEN/);
  const { body: sentToBrowsers } = await askDsh('settings.describe', {});
  assert.deepEqual(['no-such-server', 'opensesame'].map((value) => sentToBrowsers.includes(value)), [true, false]);
  assert.ok(!fs.existsSync(home.path('dsh home/dsh-cbm.yaml')));

  page.once('dialog', (question) => question.dismiss());
  await press('Reset to defaults', card);
  assert.match(home.read('dsh home/settings.yaml'), /opensesame/);
  page.once('dialog', (question) => question.accept());
  await press('Reset to defaults', card);
  await reaches('ready');
  const pid = async () => JSON.parse((await send('/codebase-memory/api/status', await tokenHeader('/codebase-memory'))).body).report.pid;
  const before = await pid();
  await press('Restart bridge', card);
  await until(async () => ![null, before].includes(await pid()));

  const others = home.read('dsh home/settings.yaml').replace(/^codebase-memory-mcp:.*\n/m, '');
  home.write('dsh home/settings.yaml', `${others}codebase-memory-mcp:\n  enabled: false\n`);
  await reaches('disabled');
  await page.keyboard.press('Escape');
  const turn = model.plan('Which tools are left?', []);
  await type(turn.task);
  await sees(turn.answer);
  assert.deepEqual(turn.tools.filter((name) => /codebase.memory/.test(name)).sort(), ['codebase_memory_restart', 'codebase_memory_status']);
});

async function tokenHeader(route) {
  return { 'x-dsh-token': await page.locator(`meta[name="dsh-graphs:${route}"]`).getAttribute('content') };
}

/** Not `fetch`, which does not let a caller set Host. */
async function send(path, headers, body) {
  const method = body ? 'POST' : 'GET';
  const sent = request(url + path, { method, headers: { 'content-type': 'application/json', ...headers } }).end(body);
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, body: (await response.toArray()).join('') };
}

test('the routes refuse other sites, and an edited row reloads its plugin', async () => {
  const note = JSON.stringify({ text: 'Planted by a stranger' });
  for (const route of ['/knowledge-graph', '/codebase-memory', '/dsh-nebula']) {
    const token = await tokenHeader(route);
    const attempts = [{}, { 'x-dsh-token': 'x'.repeat(32) }, { ...token, origin: 'http://other.test' }, { ...token, host: 'other.test' }, { ...token, 'content-type': 'text/plain' }];
    const answers = await Promise.all(attempts.map((headers) => send(`${route}/api/save`, headers, note)));
    assert.deepEqual(answers.map(({ status }) => status), [401, 401, 403, 403, 415]);
  }

  const settings = '- id: dsh-graphs-knowledge\n  config:\n    rootDir: other-vault\n    model: my-model\n';
  fs.appendFileSync(home.path('dsh home/cordis.patch.yml'), settings);
  const token = await tokenHeader('/knowledge-graph');
  await until(async () => (await send('/knowledge-graph/api/status', token)).body.includes('other-vault'));
  assert.equal((await send('/knowledge-graph/api/save', token, JSON.stringify({ text: 'Petrel is new.' }))).status, 200);
  await until(() => model.requests.some((request) => request.model === 'my-model'));
});

test('a plugin can be uninstalled while DSH runs', async () => {
  home.run('nebula', 'uninstall');
  await until(async () => (await send('/dsh-nebula/api/page', {}, '{}')).status !== 401);
  await page.reload();
  await sees('Finished: Show the schema');
  assert.equal(await page.getByRole('region', { name: 'NebulaGraph result' }).count(), 0);
});
