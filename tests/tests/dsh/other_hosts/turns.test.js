// One real turn in each host, after `install --host`. Hosts phone home, so run this where there is only loopback.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { startModel } from './model.js';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);

const PACKAGES = join(process.env.DSH_GRAPHS_PEERS, 'hosts/node_modules');
const KNOWLEDGE = join(process.env.DSH_GRAPHS_BINARIES, 'dsh-knowledge');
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
  codex: (url) => ({
    command: ['.bin/codex', 'exec', '--skip-git-repo-check', TASK],
    config: [
      '.codex/config.toml',
      `model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n
[analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n
[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`,
    ],
  }),
  gemini: (url) => ({
    command: ['.bin/gemini', '-m', 'scripted', '--allowed-tools', 'mcp_knowledge_knowledge_search', '-p', TASK],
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

for (const [host, describe] of Object.entries(HOSTS)) {
  test(`${host} gives the model our text, from the vault that a forwarded variable names`, async (t) => {
    const home = fs.mkdtempSync(join(tmpdir(), 'dsh-host-'));
    t.after(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
    const write = (name, text) => {
      fs.mkdirSync(dirname(join(home, name)), { recursive: true });
      fs.writeFileSync(join(home, name), text);
    };
    const model = await startModel('knowledge_search', { query: 'Lanternfish' });
    const { command, env, config } = describe(model.url);
    const run = async (program, ...args) => {
      const running = promisify(execFile)(program, args, {
        cwd: join(home, 'project'),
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
    write('project/README.md', '');
    write('vault/Lanternfish.md', 'Lanternfish compacts logs.');
    if (config) write(...config);

    await run(KNOWLEDGE, 'install', '--host', host);
    const { stdout, stderr } = await run(join(PACKAGES, command[0]), ...command.slice(1));
    const text = (await run(KNOWLEDGE, 'search', 'Lanternfish')).stdout.trim();
    assert.match(text, /compacts logs/);
    assert.ok(model.result?.includes(text), `${model.result}\n${stdout}\n${stderr}`);
  });
}
