// Whole turns in DSH's headless profile.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { CONFIGS, Home, PASSWORD, PRODUCTS, connectionId } from './home.js';
import { ScriptedModel } from './model.js';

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
  home.write('dsh home/.credentials.yaml', `NEBULA_PASSWORD: ${PASSWORD}\n`);
  home.env.DSH_LOG = 'debug';
  const editSkill = () => {
    fs.appendFileSync(home.path('dsh home/profiles/node_modules/dsh-graphs-nebula/gql-query-generator/SKILL.md'), 'Our own rule.');
    return ['skill', { name: 'gql-query-generator' }];
  };
  const turn = await useEachProduct(home, 'through the module', (_, tool) => tool, [editSkill, ['get_node', { lable: 'x' }]]);
  assert.match(turn.results.at(-2), /ISO.GQL[^]*Our own rule\./);
  assert.match(turn.results.at(-1), /^Error: unknown argument `lable`; did you mean `label`/);
  for (const instruction of [/query_graph/, /知识来源/, /nebula_schema/]) assert.match(turn.system, instruction);
});

test('each product works through the stock bridge', async () => {
  const home = new Home(model);
  const config = (product) => home.write(`${product}.yaml`, JSON.stringify(CONFIGS[product]));
  const rows = PRODUCTS.map((product) => home.run(product, 'install', '--print', '--config', config(product)));
  home.write('dsh home/cordis.patch.yml', rows.join(''));
  home.env.NEBULA_PASSWORD = PASSWORD;
  await useEachProduct(home, 'through the stock bridge', (server, tool) => `mcp__${server}__${tool}`);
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
