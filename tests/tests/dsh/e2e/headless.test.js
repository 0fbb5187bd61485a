// Whole turns in DSH's headless profile.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { CONFIGS, Home, IS_FIRST_VERSION, PASSWORD, PRODUCTS, connectionId } from './home.js';
import { ScriptedModel } from './model.js';

const LATER_ONLY = { skip: IS_FIRST_VERSION && 'only in DSH 0.2' };

const model = await new ScriptedModel().listen();

/** Uses each product once. `name` gives a tool's name for the model. */
async function useEachProduct(home, task, name, moreSteps = []) {
  home.run('knowledge', 'save', 'Lanternfish compacts our logs overnight.');
  const repository = home.repository('shop', 'checkout');
  const turn = model.plan(task, [
    [name('graphify', 'query_graph'), { question: 'who calls settle' }],
    [name('knowledge', 'knowledge_search'), { query: 'what compacts logs' }],
    ['mcp__codebase-memory__echo', { message: 'one\u2028line' }],
    [name('codebase-memory', 'codebase_memory_status')],
    [name('nebula', 'nebula_connect')],
    (results) => [name('nebula', 'nebula_execute'), { connectionId: connectionId(results), gql: 'USE movie MATCH (n) RETURN n' }],
    ...moreSteps,
  ]);
  const { stdout, stderr } = await home.headless(turn, repository);
  assert.equal(stdout.trim(), turn.answer);
  const [graph, wiki, echo, status, , rows] = turn.results;
  assert.match(graph, /checkout/);
  assert.ok(graph.includes(repository), graph);
  assert.match(wiki, /Lanternfish/);
  assert.equal(echo, 'Echo: one\u2028line');
  assert.match(status, /ready/);
  assert.match(rows, /Ada Quill/);
  assert.match(home.sessionLogs(), /Ada Quill/);
  assert.ok(!(home.sessionLogs() + stderr + JSON.stringify(model.requests)).includes(PASSWORD));
  return turn;
}

test('each product works through our module', async () => {
  const home = new Home(model);
  for (const product of PRODUCTS) home.install(product);
  home.keepSecret('NEBULA_PASSWORD', PASSWORD);
  home.env.DSH_LOG = 'debug';
  const editSkill = () => {
    fs.appendFileSync(home.path('dsh home/profiles/node_modules/dsh-graphs-nebula/gql-query-generator/SKILL.md'), 'Our own rule.');
    return ['skill', { name: 'gql-query-generator' }];
  };
  const turn = await useEachProduct(home, 'through the module', (_, tool) => tool, [
    editSkill,
    ['get_node', { lable: 'x' }],
    ['nebula_connect', { passwordRef: 'NEBULA_OTHER' }],
    ['mcp__codebase-memory__echo', { message: 'half \ud83d' }],
  ]);
  const [skill, misspelled, unknownSecret, cutText] = turn.results.slice(-4);
  assert.match(skill, /ISO.GQL[^]*Our own rule\./);
  assert.match(misspelled, /^Error: unknown argument `lable`; did you mean `label`/);
  assert.match(unknownSecret, /NEBULA_OTHER is not set/);
  assert.equal(cutText, 'Echo: half \ufffd');
  for (const instruction of [/query_graph/, /知识来源/, /nebula_schema/]) assert.match(turn.system, instruction);
});

test('each product works through the stock bridge', async () => {
  const home = new Home(model);
  const config = (product) => home.write(`${product}.yaml`, JSON.stringify(CONFIGS[product]));
  const rows = PRODUCTS.map((product) => home.run(product, 'install', '--print', '--config', config(product)));
  home.write('dsh home/cordis.patch.yml', rows.join(''));
  home.env.NEBULA_PASSWORD = PASSWORD;
  const strayCall = ['mcp__nebula__nebula_execute', { connectionId: 'c0', gql: 'RETURN 1' }];
  const { results } = await useEachProduct(home, 'through the stock bridge', (server, tool) => `mcp__${server}__${tool}`, [strayCall]);
  // This bridge mixes all chats, so the open connection may be another's.
  assert.match(results.at(-1), /no such open connection/);
  assert.ok(!results.at(-1).includes(connectionId(results)));
});

test('a session that has changed its folder is answered from the new one', LATER_ONLY, async () => {
  const home = new Home(model);
  home.install('graphify');
  const callers = ['get_neighbors', { label: 'settle' }];
  const turn = model.plan('move on', [callers, ['working_directory', { cd: home.repository('bank', 'transfer') }], callers]);
  await home.headless(turn, home.repository('shop', 'checkout'));
  assert.match(turn.results[0], /checkout/);
  assert.match(turn.results[2], /transfer/);
});

test("the bridge's settings from DSH 0.1 stay in force, though their file is renamed", LATER_ONLY, async () => {
  const home = new Home(model);
  home.install('cbm', {});
  home.write('dsh home/settings.yaml', JSON.stringify({ 'codebase-memory-mcp': CONFIGS.cbm }));
  for (const task of ['the first start', 'the next start']) {
    const turn = model.plan(task, [['mcp__codebase-memory__echo', { message: task }]]);
    await home.headless(turn);
    assert.deepEqual(turn.results, [`Echo: ${task}`]);
  }
  assert.ok(!fs.existsSync(home.path('dsh home/settings.yaml')));
});

test('DSH boots with a missing binary and wrong configs, and the tools say what is wrong', async () => {
  const home = new Home(model);
  home.install('graphify', { toolMode: 'tiny' });
  home.install('nebula', { port: 'high' });
  home.install('cbm', { exePath: home.path('no-such-server') });
  home.install('knowledge');
  home.write('dsh home/cordis.patch.yml', home.read('dsh home/cordis.patch.yml').replace('dsh-knowledge"', 'moved"'));
  const turn = model.plan('all is broken', [['graphify_status'], ['nebula_connect'], ['codebase_memory_status']]);
  const { stdout, stderr } = await home.headless(turn);
  assert.equal(stdout.trim(), turn.answer);
  assert.match(stderr, /\[dsh-knowledge\] cannot start .*moved.*`dsh-knowledge install`/);
  [/toolMode: unknown variant `tiny`/, /port: invalid type/, /no-such-server/].forEach((cause, at) => assert.match(turn.results[at], cause));
});

test('a bundle is accepted by `dsh plugin add`, and an uninstalled plugin is gone', async () => {
  const home = new Home(model);
  home.run('knowledge', 'install', '--profile', 'headless');
  home.run('knowledge', 'uninstall');
  home.run('graphify', 'install', '--bundle', 'bundle');
  await home.dsh(['plugin', '--profile', 'headless', 'add', `link:${home.path('bundle')}`]);
  home.write('dsh home/cordis.patch.yml', '- id: dsh-graphs-graphify\n  config:\n    toolMode: compact\n');
  const turn = model.plan('from a bundle', [['get_neighbors', { label: 'settle' }]]);
  await home.headless(turn, home.repository('shop', 'checkout'));
  assert.match(turn.results[0], /checkout/);
  assert.deepEqual(['get_node', 'god_nodes', 'knowledge_index'].map((tool) => turn.tools.includes(tool)), [true, false, false]);
  assert.match(home.run('graphify', 'status'), /added as a bundle .* points at this binary/);
});
