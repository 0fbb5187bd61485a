// One real turn in each host, after `install --host`. Hosts phone home, so run this where there is only loopback.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { startModel } from './model.js';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);

const PACKAGES = join(process.env.DSH_GRAPHS_PEERS, 'hosts/node_modules');
const binary = (product) => join(process.env.DSH_GRAPHS_BINARIES, `dsh-${product}`);
const TASK = 'What does Lanternfish do?';

const HOSTS = {
  claude: (url) => ({
    command: [`@anthropic-ai/claude-code-linux-${process.arch}/claude`, '-p', TASK, '--allowedTools', 'mcp__knowledge'],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      ENABLE_TOOL_SEARCH: 'false',
    },
  }),
  codex: (url, project) => ({
    command: ['.bin/codex', 'exec', '--skip-git-repo-check', TASK],
    config: [
      '.codex/config.toml',
      `model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n
[analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n
[projects."${project}"]\ntrust_level = "trusted"\n
[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`,
    ],
  }),
  gemini: (url) => ({
    command: ['.bin/gemini', '-m', 'scripted', '--approval-mode', 'yolo', '-p', TASK],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy' },
    config: [
      '.gemini/settings.json',
      JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        telemetry: { enabled: false },
      }),
    ],
  }),
  opencode: (url) => ({
    command: [`opencode-linux-${process.arch}/bin/opencode`, 'run', TASK],
    env: Object.fromEntries(
      ['MODELS_FETCH', 'AUTOUPDATE', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [`OPENCODE_DISABLE_${name}`, '1']),
    ),
    config: [
      '.config/opencode/opencode.json',
      JSON.stringify({
        model: 'scripted/scripted',
        provider: { scripted: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { scripted: {} } } },
      }),
    ],
  }),
};

/** A scratch home with a repository in it, and a host that is set up to ask `model`. */
function setUp(t, host, model) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'dsh-host-')));
  t.after(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const write = (name, text) => {
    fs.mkdirSync(dirname(join(home, name)), { recursive: true });
    fs.writeFileSync(join(home, name), text);
  };
  const project = join(home, 'project');
  const { command, env, config } = HOSTS[host](model.url, project);
  const run = (program, ...args) => {
    const running = promisify(execFile)(program, args, {
      cwd: project,
      env: {
        PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
        HOME: home,
        DSH_KNOWLEDGE_DIR: join(home, 'vault'),
        npm_config_offline: 'true',
        ...env,
      },
      timeout: 240_000,
    });
    running.child.stdin.end();
    return running;
  };
  write('project/ledger.py', 'def settle():\n    pass\n');
  execFileSync('git', ['init', '--quiet', project]);
  write('vault/Lanternfish.md', 'Lanternfish compacts logs.');
  if (config) write(...config);
  /** Resolves to all that the host printed. */
  const takeTurn = (...more) => run(join(PACKAGES, command[0]), ...command.slice(1), ...more).then(({ stdout, stderr }) => stdout + stderr);
  return { run, takeTurn };
}

for (const host of Object.keys(HOSTS)) {
  test(`${host} has the user's and the project's servers, and gives the model our text from a forwarded vault`, async (t) => {
    const model = await startModel('knowledge_search', { query: 'Lanternfish' });
    const { run, takeTurn } = setUp(t, host, model);
    for (const product of ['knowledge', 'cbm']) await run(binary(product), 'install', '--host', host);
    for (const product of ['graphify', 'nebula']) await run(binary(product), 'install', '--host', host, '--project');

    const printed = await takeTurn();
    const text = (await run(binary('knowledge'), 'search', 'Lanternfish')).stdout.trim();
    assert.match(text, /compacts logs/);
    assert.ok(model.result?.includes(text), `${model.result}\n${printed}`);
    for (const tool of ['query_graph', 'codebase_memory_status', 'nebula_execute']) {
      assert.ok(model.tools.some((name) => name?.endsWith(tool)), `${tool} in ${model.tools}\n${printed}`);
    }
  });
}

test("a server that starts in the home folder finds the project by Claude Code's roots", async (t) => {
  const model = await startModel('get_node', { label: 'settle' });
  const graphify = { command: 'sh', args: ['-c', 'cd && exec "$0" serve', binary('graphify')] };
  const printed = await setUp(t, 'claude', model).takeTurn('mcp__graphify', '--mcp-config', JSON.stringify({ mcpServers: { graphify } }));
  assert.match(model.result ?? printed, /ledger\.py:1/);
});
