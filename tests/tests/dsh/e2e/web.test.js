// `dsh web` in Chromium, with all four plugins. The tests share one DSH and run in order.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { request } from 'node:http';
import { after, afterEach, test } from 'node:test';

import { launchChromium } from '../../../browser/programs.js';
import { CONFIGS, Home, IS_FIRST_VERSION, PASSWORD, PRODUCTS, connectionId, until } from './home.js';
import { ScriptedModel } from './model.js';
import { DshWindow } from './window.js';

const model = await new ScriptedModel().listen();
const home = new Home(model);
// With `cwd`, the server that the card shows also takes the sessions' calls.
const fromRow = { cbm: { ...CONFIGS.cbm, cwd: home.root, env: { ROW_TOKEN: 'stays in the row' } } };
for (const product of PRODUCTS) home.install(product, fromRow[product]);
home.keepSecret('NEBULA_PASSWORD', PASSWORD);
const launching = launchChromium();
let dsh = await home.web();
const browser = await launching;
after(() => browser.close());

const window = await DshWindow.open(browser, dsh, [home.repository('shop', 'checkout'), home.repository('bank', 'transfer')]);
const { page } = window;
afterEach(async (t) => {
  await window.photograph(t.name);
  assert.deepEqual(window.faults.splice(0), []);
});

const take = (...plan) => window.take(model.plan(...plan));
const graphifyCards = page.getByRole('region', { name: 'Graphify' });
const nebulaCards = page.getByRole('region', { name: 'NebulaGraph result' });
const wiki = page.frameLocator('iframe[title="Knowledge Graph"]');

/** Not `fetch`, which does not let a caller set Host. */
async function send(path, headers, body) {
  const method = body ? 'POST' : 'GET';
  const sent = request(dsh.url + path, { method, headers: { 'content-type': 'application/json', ...headers } }).end(body);
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, body: (await response.toArray()).join('') };
}

const askPlugin = async (route, action, body) => send(`${route}/api/${action}`, await window.credentials(route), JSON.stringify(body));
const bridgeReport = async () => JSON.parse((await askPlugin('/codebase-memory', 'status')).body).report;
const wikiQueue = () => JSON.parse(home.run('knowledge', 'status', '--json')).queue;

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Holds dsh-graphify still while `act` runs, so that a command stays under way. */
async function whileGraphifyIsPaused(act) {
  const pid = dsh.pidOf('graphify');
  process.kill(pid, 'SIGSTOP');
  try {
    await act();
  } finally {
    if (isAlive(pid)) process.kill(pid, 'SIGCONT');
  }
}

/** Waits until a Nebula card shows `text`, and checks that no part of the card is folded away or clipped. */
async function drawn(card, text) {
  await until(async () => {
    await card.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    const share = await card.evaluate(
      (element) => new Promise((resolve) => new IntersectionObserver(([seen]) => resolve(seen.intersectionRatio)).observe(element)),
    );
    return share > 0.99;
  });
  await window.sees(text, card.frameLocator('iframe'));
}

test('/graphify shows its card in an empty session, and again after a reload', async () => {
  await window.newSession('shop');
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
    await window.type(`/graphify${form}`);
    await graphifyCards.nth(at).filter({ hasText }).waitFor();
  }
  assert.deepEqual(['shop', 'bank'].map((name) => fs.existsSync(home.path(`${name}/graphify-out/graph.html`))), [true, false]);
  await page.reload();
  await graphifyCards.first().filter({ hasText: forms[0][1] }).waitFor();
});

test('a reload does not cancel /graphify', async () => {
  const card = graphifyCards.last();
  await whileGraphifyIsPaused(async () => {
    await window.type('/graphify ../bank --no-viz');
    await card.filter({ hasText: 'Running' }).waitFor();
    await page.reload();
    await card.filter({ hasText: 'Running' }).waitFor();
  });
  await card.filter({ hasText: /DoneBuilt .*bank/ }).waitFor();
});

test('two sessions answer from their own graphs, and an edit shows in the next answer', async () => {
  const callers = async (task) => (await take(task, [['query_graph', { question: 'who calls settle' }]]))[0];
  const named = (answer) => ['checkout', 'transfer', 'audit'].filter((name) => answer.includes(name));
  assert.deepEqual(named(await callers('Who settles in the shop?')), ['checkout']);
  await window.newSession('bank');
  assert.deepEqual(named(await callers('Who settles in the bank?')), ['transfer']);
  fs.appendFileSync(home.path('bank/ledger.py'), '\n\ndef audit():\n    settle()\n');
  assert.deepEqual(named(await callers('And now?')), ['transfer', 'audit']);
});

test('saved text is organized by the host model, and a later session finds it', async () => {
  const pageFor = (note) => ({ title: note.split(' ')[0], category: '事物', summary: 'Filed by the zeppelin clerk.', keyPoints: [note] });
  model.organize = (note) => ({ text: JSON.stringify({ pages: [pageFor(note)] }) });
  await window.newSession('shop');
  const [own, first, second] = ['Kite is our sync protocol.', 'Lanternfish compacts **logs**.', 'Marlin ships them at dawn.'];
  await take(own, [], `${first}\n\n${second}\n\nOsprey watches the queue.`);
  const saveItem = page.getByRole('menuitem', { name: 'Save to knowledge base' });

  await page.getByText(second).click({ clickCount: 3 });
  await window.photograph('selection');
  await window.press('Save to knowledge base', page.locator('.dshg-popup'));
  await window.sees('Saved “Marlin');
  await page.getByText('Osprey watches').click({ clickCount: 3 });
  await page.getByText('Osprey watches').click({ button: 'right', position: { x: 20, y: 10 } });
  await saveItem.click();
  await window.sees('Saved “Osprey');
  await page.locator('[data-chat-flow-kind="user"]').getByText(own).click({ button: 'right' });
  await window.photograph('menu');
  await saveItem.click();
  await window.sees('Saved “Kite');
  await window.press('Save to knowledge base');
  await window.sees('Saved “Lanternfish');

  const done = () => wikiQueue().recent.filter((job) => job.status === 'done');
  await until(() => done().length === 4);
  const raw = fs.readdirSync(home.path('dsh home/knowledge/资料')).map((name) => home.read(`dsh home/knowledge/资料/${name}`));
  for (const [source, text] of [['selection', second], ['selection', 'Osprey'], ['user', own], ['assistant', `${first}\n\n${second}`]]) {
    assert.ok(raw.some((note) => new RegExp(`source: "?${source}`).test(note) && note.includes(text)), `${text} in ${raw}`);
  }
  const asked = model.notes.at(-1);
  const selected = model.requests.find(({ tools }) => tools).model;
  assert.deepEqual([asked.model, asked.max_tokens, asked.thinking], [selected, 4000, { type: 'disabled' }]);

  await window.newSession('bank');
  const [found] = await take('What did the clerk file?', [['knowledge_search', { query: 'zeppelin clerk' }]]);
  assert.match(found, /wiki\/事物\/Kite/);

  await window.press('Knowledge Graph');
  await window.sees(`Idle · ${selected}`, wiki);
  await window.sees('关键点', wiki.locator('article'));
  await window.photograph('wiki');
  // From 0.2 it is a page beside the sidebar, and the sidebar has no second entry for it.
  assert.equal(await page.getByRole('button', { name: 'Knowledge Graph', exact: true, includeHidden: true }).count(), 1);
  assert.equal(await page.getByRole('dialog', { name: 'Knowledge Graph' }).count(), IS_FIRST_VERSION ? 1 : 0);
  if (IS_FIRST_VERSION) await window.press('Back to chat', page.getByRole('dialog'));
});

test('a selection is saved as Markdown, and the book saves all of a reply once', async () => {
  await window.newSession('shop');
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
  await window.composer.blur();
  await page.evaluate(([first, last]) => first.ownerDocument.getSelection().setBaseAndExtent(first, 0, last, 1), ends);
  assert.equal(await saved(() => window.press('Save to knowledge base', page.locator('.dshg-popup'))), markdown);
  assert.equal(await saved(() => window.press('Save to knowledge base')), `Ibis looks first.\n\n${markdown}`);
  await window.sees('Saved “Ibis');
  await page.reload();
  await page.getByRole('button', { name: 'Saved to knowledge base' }).waitFor();
});

test("a program's Nebula result has a card too", async () => {
  await window.newSession('bank');
  await window.chooseMode('PTC mode');
  const code = `const { connectionId } = (await tools.nebula_connect({})).structuredContent;
    await tools.nebula_execute({ connectionId, gql: 'MATCH p = ()-[]-() RETURN p' });`;
  const [outcome] = await take('Run a program', [['run_code', { code, description: 'Read the movies' }]]);
  assert.doesNotMatch(outcome, /^Error/);
  await drawn(nebulaCards, '5 nodes · 5 edges');
  await page.reload();
  await drawn(nebulaCards, '5 nodes · 5 edges');
  assert.ok(!JSON.stringify(model.requests).includes('dshGraphs'));
});

test('a turn draws its last Nebula graph, and the password stays out', async () => {
  await window.newSession('shop');
  const execute = (gql) => (results) => ['nebula_execute', { connectionId: connectionId(results), gql }];
  const statements = ['MATCH (n) RETURN n', 'MATCH p = ()-[]-() RETURN p', 'RETURN 1'];
  const results = await take('Show the movies', [['nebula_connect'], ...statements.map(execute)]);
  await drawn(nebulaCards, '5 nodes · 5 edges');
  await window.photograph('nebula');

  await take('Show the schema', [['nebula_schema', { connectionId: connectionId(results) }]]);
  await page.reload();
  await drawn(nebulaCards.first(), statements[1]);
  await drawn(nebulaCards.nth(1), /2 node types/);
  assert.equal(await nebulaCards.count(), 2);
  await page.emulateMedia({ colorScheme: 'dark' });
  await nebulaCards.nth(1).frameLocator('iframe').locator('html[data-theme=dark]').waitFor();
  await until(() => home.sessionLogs().includes('Finished: Show the schema'));
  assert.ok(!(home.sessionLogs() + JSON.stringify(model.requests)).includes(PASSWORD));
});

test('Stop cancels a call, and a binary that dies during one is started again', async () => {
  await window.newSession('shop');
  const slowCall = ['mcp__codebase-memory__trigger-long-running-operation', { duration: 3000 }];
  const hasCalls = (count) => until(async () => (await bridgeReport()).calls.length === count);
  await window.type(model.plan('Take your time', [slowCall]).task);
  await hasCalls(1);
  await window.press('Stop generating');
  await hasCalls(0);

  await window.newSession('bank');
  const turn = model.plan('Try once more', [slowCall, ['mcp__codebase-memory__echo', { message: 'back' }]]);
  const [crashed, echo] = await window.take(turn, async () => {
    await hasCalls(1);
    process.kill(dsh.pidOf('cbm'), 'SIGKILL');
  });
  assert.match(crashed, /dsh-cbm stopped during the call \(it exited with SIGKILL\)/);
  assert.equal(echo, 'Echo: back');
});

test("the bridge's card saves, resets and restarts", async () => {
  // DSH 0.2 keeps no settings for a plugin.
  const [store, otherStore] = IS_FIRST_VERSION ? ['settings.yaml', 'dsh-cbm.yaml'] : ['dsh-cbm.yaml', 'settings.yaml'];
  const saved = () => home.read(`dsh home/${store}`);
  await window.openSettings();
  await window.press(IS_FIRST_VERSION ? 'Plugins' : 'Code memory', page.getByRole('dialog'));
  const card = page.getByRole('listitem', { name: 'codebase-memory-mcp' });
  const reaches = (hasText) => card.getByRole('status').filter({ hasText }).waitFor();
  await reaches('ready');
  await window.sees(/1\d tools/, card);

  await card.getByLabel('(env)').fill('no equals sign');
  await window.press('Save', card);
  await window.sees('line 1 is not NAME=value', card);
  await card.getByLabel('(env)').fill('');
  await window.press('Save', card);
  await window.sees("ROW_TOKEN is set by the plugin's row", card);
  await card.getByLabel('(env)').fill('LICENCE_KEY=opensesame\nROW_TOKEN=••••••');
  await card.getByLabel('(exePath)').fill(home.path('no-such-server'));
  await window.press('Save', card);
  await reaches('error');
  await window.sees(/Last error: .*no-such-server/, card);
  const lines = ['Error: the licence has expired', ...Array.from({ length: 200 }, (_, line) => `    at start (server.js:${line})`)];
  await card.getByLabel('(exePath)').fill('sh');
  await card.getByLabel('(extraArgs)').fill(home.write('failing.sh', `cat >&2 <<END\n${lines.join('\n')}\nEND\nexit 1\n`));
  await window.press('Save', card);
  await window.sees(/^Error: the licence has expired/, card);
  await window.photograph('bridge');
  assert.equal(await card.getByLabel('(env)').inputValue(), 'LICENCE_KEY=••••••\nROW_TOKEN=••••••');
  await card.getByLabel('(env)').fill('LICENCE_KEY=•••••\nROW_TOKEN=••••••');
  await window.press('Save', card);
  await window.sees('line 1 needs its whole value typed again', card);
  await card.getByLabel('(env)').fill('LICENCE_KEY=••••••\nROW_TOKEN=••••••\nMORE=yes');
  await window.press('Save', card);
  await until(() => /LICENCE_KEY: opensesame\s+MORE/.test(saved()));
  assert.doesNotMatch(saved(), /ROW_TOKEN/);
  const sentToBrowsers = await window.ask('settings', 'describe');
  assert.deepEqual(['failing.sh', 'opensesame'].map((value) => sentToBrowsers.includes(value)), [IS_FIRST_VERSION, false]);
  assert.ok(!fs.existsSync(home.path(`dsh home/${otherStore}`)));

  page.once('dialog', (question) => question.dismiss());
  await window.press('Reset to defaults', card);
  assert.match(saved(), /opensesame/);
  page.once('dialog', (question) => question.accept());
  await window.press('Reset to defaults', card);
  await reaches('ready');
  const before = (await bridgeReport()).pid;
  await window.press('Restart bridge', card);
  await until(async () => ![null, before].includes((await bridgeReport()).pid));

  const others = saved().replace(/^codebase-memory-mcp:.*\n/m, '');
  home.write(`dsh home/${store}`, `${others}codebase-memory-mcp:\n  enabled: false\n`);
  await reaches('disabled');
  await page.keyboard.press('Escape');
  const turn = model.plan('Which tools are left?', []);
  await window.type(turn.task);
  await window.sees(turn.answer);
  assert.deepEqual(turn.tools.filter((name) => /codebase.memory/.test(name)).sort(), ['codebase_memory_restart', 'codebase_memory_status']);
});

test('the routes refuse other sites, and show a person a page', async () => {
  const note = JSON.stringify({ text: 'Planted by a stranger' });
  const tab = await browser.newPage();
  for (const route of ['/knowledge-graph', '/codebase-memory', '/dsh-nebula', '/dsh-graphify']) {
    const own = await window.credentials(route);
    const attempts = [{}, { 'x-dsh-token': 'x'.repeat(32) }, { ...own, origin: 'http://other.test' }, { ...own, host: 'other.test' }, { ...own, 'content-type': 'text/plain' }];
    const answers = await Promise.all(attempts.map((headers) => send(`${route}/api/save`, headers, note)));
    assert.deepEqual(answers.map(({ status, body }) => [status, JSON.parse(body).ok]), [401, 401, 403, 403, 415].map((status) => [status, false]));

    await tab.goto(`${dsh.url}${route}/?token=old`);
    assert.equal(await tab.getByRole('heading').innerText(), 'Cannot show this page');
    assert.match(await tab.locator('p').first().innerText(), IS_FIRST_VERSION ? /Reload DSH/ : /address that `dsh web` printed/);
    const lost = await send(`${route}/no-such-page`, { ...own, accept: 'text/html' });
    assert.deepEqual([lost.status, lost.body.includes('<h1>Cannot show this page')], [404, true]);
  }
  await tab.close();
});

test('a /graphify that the exit or the death of DSH cut short is interrupted, and saved settings outlast both', async () => {
  await window.newSession('shop');
  for (const [at, signal] of ['SIGTERM', 'SIGKILL'].entries()) {
    const card = graphifyCards.nth(at);
    await whileGraphifyIsPaused(async () => {
      await window.type(`/graphify ../before-${signal}`);
      await card.filter({ hasText: 'Running' }).waitFor();
      await until(() => home.sessionLogs().includes(`before-${signal}`));
      await dsh.stop(signal);
    });
    // The page of 0.1 carries on, with an old token. That of 0.2 goes blank if it reconnects while DSH boots.
    if (!IS_FIRST_VERSION) await page.goto('about:blank');
    dsh = await home.web(new URL(dsh.url).port);
    if (!IS_FIRST_VERSION) await page.goto(dsh.login);
    await card.filter({ hasText: 'Interrupted' }).waitFor();
    await window.photograph(signal);
    await page.reload();
    await card.filter({ hasText: 'Interrupted' }).waitFor();
  }
  assert.equal((await bridgeReport()).state, 'disabled');
});

test('an edited row reloads its plugin, whose notes wait for a key and fail when a reply is cut off', async () => {
  // A model that cannot switch thinking off refuses a request to do so.
  const local = { apiKeyEnv: 'LOCAL_KEY', api: 'openai-completions', baseURL: model.url, models: [{ id: 'small' }] };
  const overrides = [
    { id: 'llm-pi-ai', config: { providers: { local } } },
    { id: 'dsh-graphs-knowledge', config: { rootDir: 'other-vault', provider: 'local', model: 'small' } },
  ];
  const entries = overrides.map(({ id, config }) => `- id: ${id}\n  config: ${JSON.stringify(config)}\n`);
  fs.appendFileSync(home.path('dsh home/cordis.patch.yml'), entries.join(''));
  await until(async () => (await askPlugin('/knowledge-graph', 'status')).body.includes('other-vault'));
  model.organize = () => ({ text: '{"pages": [', isCutOff: true });
  assert.equal((await askPlugin('/knowledge-graph', 'save', { text: 'Petrel is new.' })).status, 200);

  await until(async () => (await askPlugin('/knowledge-graph', 'status')).body.includes('LOCAL_KEY'));
  assert.deepEqual([wikiQueue().pending, wikiQueue().recent], [1, []]);
  home.keepSecret('LOCAL_KEY', 'dummy');
  // DSH takes a moment to read the file.
  const failed = await until(() => askPlugin('/knowledge-graph', 'wake', {}).then(() => wikiQueue().recent[0]));
  assert.match(failed.error, /cut off at 4000 tokens/);
  assert.equal(model.notes.at(-1).model, 'small');
});

test('plugins can be uninstalled while DSH runs, and their processes end', async () => {
  await askPlugin('/codebase-memory', 'reset', {});
  const pids = [await until(async () => (await bridgeReport()).pid), dsh.pidOf('cbm'), dsh.pidOf('nebula')];
  await take('Draw it once more', [['nebula_connect'], (results) => ['nebula_schema', { connectionId: connectionId(results), graph: 'movie' }]]);
  await drawn(nebulaCards, /2 node types/);

  for (const product of ['cbm', 'nebula']) home.run(product, 'uninstall');
  await until(() => !pids.some(isAlive));
  await page.reload();
  await window.sees('Finished: Draw it once more');
  assert.equal(await nebulaCards.count(), 0);
});

test("the plugins follow DSH's language", async () => {
  await window.openSettings();
  await window.press('English');
  await page.getByRole('menuitem', { name: '中文' }).click();
  await page.getByRole('button', { name: '知识图谱', includeHidden: true }).waitFor();
  await page.getByRole('button', { name: '存入知识库', includeHidden: true }).waitFor({ state: 'attached' });
});
