// Both halves under an imitation of DSH 0.1.7 and 0.2.
// It also covers what is hard to bring about in a real turn: crashes, cancellation and unloading.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';

import { CONFIGS, Home, PASSWORD, until } from './home.js';

const home = new Home();
Object.assign(process.env, home.env);
delete process.env.NEBULA_PASSWORD;

async function load(t, product, services = {}) {
  home.run(product, 'install');
  const [tools, disposers] = [new Map(), []];
  const register = (tool) => {
    tools.set(tool.name, tool);
    return () => tools.delete(tool.name);
  };
  const ctx = {
    tools: { register },
    ...services,
    get: (name) => ctx[name],
    inject: (names, attach) => names.every((name) => ctx[name]) && attach(ctx),
    effect: (start) => disposers.push(start()),
  };
  const plugin = await import(pathToFileURL(home.path(`dsh home/profiles/node_modules/dsh-graphs-${product}/index.js`)));
  await plugin.apply(ctx, CONFIGS[product]);
  const unload = () => Promise.all(disposers.splice(0).map((dispose) => dispose()));
  t.after(unload);
  const call = async (name, args = {}, context = {}) => (await until(() => tools.get(name))).execute(args, context);
  return { call, unload };
}

const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

test('a session that has changed its folder is answered from the new one', async (t) => {
  const [cwd, now] = [home.repository('first', 'refund'), home.repository('second', 'checkout')];
  const { call } = await load(t, 'graphify', { workingDirectory: { get: () => now } });
  const { content } = await call('get_neighbors', { label: 'settle' }, { agent: { session: { header: { cwd } } } });
  assert.match(content[0].text, /checkout/);
});

test('a password that only the credentials service has logs in', async (t) => {
  const resolve = async (name) => (name === 'NEBULA_PASSWORD' ? { value: PASSWORD } : undefined);
  const { call } = await load(t, 'nebula', { credentials: { resolve } });
  assert.equal((await call('nebula_connect')).structuredContent.user, 'root');
  await assert.rejects(call('nebula_connect', { passwordRef: 'NEBULA_OTHER' }), /NEBULA_OTHER is not set/);
});

test("DSH's guard decides, and settings are kept without its settings service", async (t) => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const register = ({ handler }) => {
    server.on('request', handler);
    return () => server.off('request', handler);
  };
  const connection = { requestRejection: ({ headers }) => (headers.cookie === 'login' ? undefined : 401) };
  const services = { connection, settings: {}, webServer: { register } };
  const ask = (action, body, cookie = 'login') =>
    fetch(`http://127.0.0.1:${server.address().port}/codebase-memory/api/${action}`, {
      method: body ? 'POST' : 'GET',
      headers: { cookie, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const card = async (...request) => (await ask(...request)).json();

  const { unload } = await load(t, 'cbm', services);
  assert.equal((await ask('reset', {}, 'stranger')).status, 401);
  await card('save', { ...(await card('status')).form, enabled: false });
  await unload();
  await load(t, 'cbm', services);
  assert.equal((await card('status')).report.state, 'disabled');
  assert.equal((await card('reset', {})).form.enabled, true);
});

test('a call can be cancelled, a crash is mended, and unloading stops the children', async (t) => {
  // The shell that starts the supervised server notes its parent, which is the binary under test.
  const { exePath, extraArgs } = CONFIGS.cbm;
  const script = `echo $PPID > "${home.path('bridge.pid')}"; exec "$@"`;
  home.write('dsh home/dsh-cbm.yaml', JSON.stringify({ 'codebase-memory-mcp': { exePath: 'sh', extraArgs: ['-c', script, 'sh', exePath, ...extraArgs] } }));
  const { call, unload } = await load(t, 'cbm');
  const status = async () => (await call('codebase_memory_status')).structuredContent;
  const startSlowCall = async (signal) => {
    const outcome = call('mcp__codebase-memory__trigger-long-running-operation', { duration: 300 }, { signal }).catch(String);
    await until(async () => (await status()).calls.length === 1);
    return () => outcome;
  };

  const stop = new AbortController();
  const cancelled = await startSlowCall(stop.signal);
  stop.abort();
  assert.match(await cancelled(), /abort/i);
  await until(async () => (await status()).calls.length === 0);

  const crashed = await startSlowCall();
  process.kill(Number(home.read('bridge.pid')), 'SIGKILL');
  assert.match(await crashed(), /dsh-cbm stopped during the call \(it exited with SIGKILL\)/);
  assert.equal((await call('mcp__codebase-memory__echo', { message: 'half \ud83d' })).content[0].text, 'Echo: half \ufffd');

  const pids = [(await status()).pid, Number(home.read('bridge.pid'))];
  assert.deepEqual(pids.map(isAlive), [true, true]);
  await unload();
  assert.deepEqual(pids.map(isAlive), [false, false]);
});

test('notes wait while the host has no key, and a reply that is cut off fails its job', async (t) => {
  const calls = [];
  const llm = (reason) => ({
    async *stream(options) {
      calls.push(options);
      yield { type: 'finish', reason };
    },
  });
  const agentDefaultModel = { currentSelection: () => ({ provider: 'local', model: 'small' }) };
  const queue = () => JSON.parse(home.run('knowledge', 'status', '--json')).queue;
  home.run('knowledge', 'save', 'Kite is our sync protocol.');

  const failure = { code: 'MISSING_CREDENTIAL', message: 'no key' };
  const { unload } = await load(t, 'knowledge', { agentDefaultModel, llm: llm({ kind: 'error', failure }) });
  await until(() => calls.length > 1);
  await unload();
  assert.deepEqual([queue().pending, queue().recent], [1, []]);
  assert.deepEqual([calls[0].provider, calls[0].model, 'reasoningEffort' in calls[0]], ['local', 'small', false]);

  await load(t, 'knowledge', { agentDefaultModel, llm: llm({ kind: 'max-tokens' }) });
  assert.match((await until(() => queue().recent[0])).error, /cut off at 4000 tokens/);
});

/** Runs a browser half where every slot exists, and returns its views by slot and its conversation rows. */
async function loadBrowserHalf(product, answer = {}, state = undefined) {
  home.run(product, 'install');
  const [views, rows] = [new Map(), []];
  const register = ({ name }, View) => {
    views.set(name, View);
    return () => views.delete(name);
  };
  const ctx = {
    slots: { inject: (_, attach) => attach(), register },
    uiConversation: { events: { register: (row) => rows.push(row) } },
    inject: ([name], attach) => ctx[name] && attach(ctx),
    effect: () => {},
  };
  const React = {
    createElement: (type, props, ...children) => ({ type, props, children }),
    useState: (first) => [state ?? first],
    useEffect: () => {},
    useSyncExternalStore: () => {},
  };
  runInNewContext(home.read(`dsh home/profiles/node_modules/dsh-graphs-${product}/client.js`), {
    window: { __ModuleLoader__: { load: ({ factory }) => factory(() => React).apply(ctx) } },
    document: { documentElement: { lang: 'zh-CN' }, querySelector: () => null },
    fetch: async () => Response.json({ ok: true, ...answer }),
    EventTarget,
    console,
  });
  return { views, rows };
}

test('the browser halves use the later slots and services', async () => {
  const { views } = await loadBrowserHalf('knowledge');
  assert.deepEqual(['sidebar.panellist', 'main', 'sidebar.footer.action'].map((slot) => views.has(slot)), [true, true, false]);
  const finalNode = { messageId: 'm', blocks: [{ kind: 'reasoning', text: 'Hm.' }, { kind: 'text', text: 'Yes.' }] };
  let text;
  const useChat = (select) => (text = select({ nodes: new Map([['k', { kind: 'assistant-step', data: { finalNode } }]]) }));
  const button = views.get('conversation.chat.assistant-actions')({ messageId: 'm', useChat });
  assert.deepEqual([text, button.props.title], ['Yes.', '存入知识库']);

  assert.equal((await loadBrowserHalf('nebula')).rows.length, 1);
  const bridge = await loadBrowserHalf('cbm', { isInDshSettings: false });
  await until(() => bridge.views.has('settings.section'));
});

test('a command that the host does not know was cut short, and a folded turn has its card in the tail', async () => {
  const graphify = await loadBrowserHalf('graphify', {}, { isKnown: false, outcome: null });
  const card = graphify.views.get('conversation.chat.commandview')({ node: { commandId: 'old', outcome: null } });
  assert.match(JSON.stringify(card), /已中断/);

  const { views, rows } = await loadBrowserHalf('nebula');
  const meta = { server: 'dsh-nebula', arguments: { gql: 'MATCH' }, result: { graphPayload: {} } };
  const event = { type: 'tool/ptc-dispatch', seq: 7, data: { rootCallId: 'c', meta } };
  assert.equal(rows[0].match(event).role, 'update');
  const node = rows[0].buildViewNode({ matches: [{ event, location: { turn: { turn: 2 } } }] });
  const tail = (turn) => views.get('conversation.chat.turnTail')({ turn: { turn }, useChat: (select) => select({ nodes: [node] }) });
  assert.deepEqual([tail(1), tail(2).props.caption], [null, 'MATCH']);
});
