// The wheel and the npm packages that .ci/packages.sh built, installed in a scratch home with no Rust on the PATH.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { CONFIGS, Home, PASSWORD, PRODUCTS, connectionId } from './home.js';
import { ScriptedModel } from './model.js';
import { serveRegistry } from './registry.js';

const { DSH_GRAPHS_PEERS: PEERS, DSH_GRAPHS_PACKAGES: PACKAGES, NEBULA_PORT } = process.env;
const built = (pattern) => fs.globSync(join(PACKAGES, pattern));
const [wheel] = built('*.whl');
assert.ok(wheel, 'run .ci/packages.sh first');
const registry = await serveRegistry(built('npm/*/*.tgz'));
const model = await new ScriptedModel().listen();

/** A user who has Node, Python and their package managers. */
function newUser() {
  const home = new Home(model);
  fs.mkdirSync(home.path('tools'));
  for (const name of ['npm', 'npx', 'git', 'sh']) {
    const places = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
    fs.symlinkSync(places.find(fs.existsSync), home.path(`tools/${name}`));
  }
  const peers = ['dsh/node_modules/.bin', 'packaging/bin'].map((folder) => join(PEERS, folder));
  Object.assign(home.env, {
    PATH: [home.path('.local/bin'), home.path('tools'), dirname(process.execPath), ...peers].join(delimiter),
    npm_config_registry: registry.url,
    npm_config_offline: 'false',
    npm_config_audit: 'false',
    npm_config_yes: 'true',
    npm_config_prefix: home.path('.local'),
    UV_OFFLINE: '1',
    UV_PYTHON: fs.realpathSync(join(PEERS, 'packaging/bin/python')),
    PIPX_DEFAULT_BACKEND: 'uv',
  });
  const shop = home.repository('shop', 'checkout');
  const run = async (program, ...args) => (await promisify(execFile)(program, args, { env: home.env, cwd: shop })).stdout;
  return { home, shop, run };
}

/** Has each command do its job. */
async function useCommands({ home, run }) {
  await assert.rejects(run('cargo', '--version'), { code: 'ENOENT' });
  assert.match(await run('dsh-graphify', 'callers', 'settle'), /checkout/);
  await run('dsh-knowledge', 'save', 'Lanternfish compacts our logs overnight.');
  assert.match(await run('dsh-knowledge', 'search', 'logs'), /Lanternfish/);
  assert.match(await run('dsh-cbm', 'status', '--config', home.write('cbm.yaml', JSON.stringify(CONFIGS.cbm))), /ready/);
  home.env.NEBULA_PASSWORD = PASSWORD;
  assert.match(await run('dsh-nebula', 'query', '--port', NEBULA_PORT, 'USE movie MATCH (n) RETURN n'), /Ada Quill/);
  delete home.env.NEBULA_PASSWORD;
  await assert.rejects(run('dsh-cbm', '--no-such-option'), { code: 2 });
}

/** Has a model in DSH use each plugin. */
async function usePlugins({ home, shop }, task) {
  home.keepSecret('NEBULA_PASSWORD', PASSWORD);
  const turn = model.plan(task, [
    ['query_graph', { question: 'who calls settle' }],
    ['knowledge_search', { query: 'what compacts logs' }],
    ['mcp__codebase-memory__echo', { message: 'hello' }],
    ['nebula_connect'],
    (results) => ['nebula_execute', { connectionId: connectionId(results), gql: 'USE movie MATCH (n) RETURN n' }],
  ]);
  await home.headless(turn, shop);
  [/checkout/, /Lanternfish/, /Echo: hello/, /connectionId/, /Ada Quill/].forEach((wanted, at) => assert.match(turn.results[at], wanted));
}

/** Gives each plugin its settings, by an entry that overrides its row. */
function configure(home) {
  const entries = PRODUCTS.map((product) => `- ${JSON.stringify({ id: `dsh-graphs-${product}`, config: CONFIGS[product] })}\n`);
  fs.appendFileSync(home.path('dsh home/cordis.patch.yml'), entries.join(''));
}

test('pipx installs the wheel, and what it registers works in DSH after a reinstall', async () => {
  const user = newUser();
  await user.run('pipx', 'install', wheel);
  await useCommands(user);
  for (const product of PRODUCTS) await user.run(`dsh-${product}`, 'install');
  assert.ok(!fs.existsSync(user.home.path('.local/share/dsh-graphs')), 'an upgrade would not reach a copy');
  await user.run('pipx', 'reinstall', 'dsh-graphs');
  configure(user.home);
  await usePlugins(user, 'from pipx');
});

test('npm installs the commands, and `dsh plugin add` the plugins, with no script', async () => {
  const user = newUser();
  const names = PRODUCTS.map((product) => `dsh-graphs-${product}`);
  assert.ok(registry.manifests.every(({ scripts }) => !scripts));
  await user.run('npm', 'install', '--global', ...names);
  await useCommands(user);
  await user.home.dsh(['plugin', '--profile', 'headless', 'add', ...names]);
  assert.match(await user.run('dsh-graphify', 'status'), /added as a bundle .* came with it from npm/);
  await user.run('npm', 'uninstall', '--global', ...names);
  configure(user.home);
  await usePlugins(user, 'from npm');
});

test('what uvx, npx and `pipx run` register works in DSH after their caches are deleted', async () => {
  const user = newUser();
  const { home, run } = user;
  await run('uvx', '--from', wheel, 'dsh-graphify', 'install');
  await run('uvx', '--from', wheel, 'dsh-knowledge', 'save', 'Lanternfish compacts our logs overnight.');
  await run('pipx', 'run', '--spec', wheel, 'dsh-knowledge', 'install');
  await run('npx', 'dsh-graphs-cbm', 'install');
  await run('npx', 'dsh-graphs-nebula', 'install');
  assert.match(await run('npx', 'dsh-graphs-nebula', 'status').catch(({ stdout }) => stdout), /points at this binary/);
  for (const cache of ['.cache', '.npm']) fs.rmSync(home.path(cache), { recursive: true });
  configure(home);
  await usePlugins(user, 'from caches');
});

test('a package without its binary says why', async () => {
  const { home, run } = newUser();
  home.write('shop/package.json', '{}');
  await run('npm', 'install', '--omit=optional', 'dsh-graphs-cbm');
  await assert.rejects(run('npx', 'dsh-cbm', '--version'), { code: 1, stderr: /dsh-graphs-cbm-linux-\w+ is not installed/ });
});
