// The local server's guard and the wiki's routes, without a browser.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { Rig } from './rig.js';

async function start(t) {
  const rig = new Rig(t);
  rig.write({ 'vault/a.md': '[[b]]', 'vault/b.md': 'private', 'secret.md': 'outside' });
  const url = new URL((await rig.serve('dsh-knowledge', 'web', '--root', 'vault')).url);
  const token = url.searchParams.get('token');
  async function call(route, { body, headers, method = body === undefined ? 'GET' : 'POST' } = {}) {
    const all = Object.entries({ 'x-dsh-token': token, 'content-type': 'application/json', ...headers });
    const sent = request(new URL(route, url.origin + url.pathname), {
      method,
      agent: false,
      headers: Object.fromEntries(all.filter(([, value]) => value)),
    });
    // A refusal may close the connection before the body has all been sent.
    sent.on('error', () => {}).end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(sent, 'response');
    const text = Buffer.concat(await response.toArray()).toString();
    return {
      status: response.statusCode,
      headers: response.headers,
      text,
      json: text.startsWith('{') && JSON.parse(text),
    };
  }
  return { rig, url, token, call };
}

test('only a request with the token, to a loopback name and from no other site, is answered', async (t) => {
  const { rig, url, token, call } = await start(t);
  assert.equal(url.hostname, '127.0.0.1');
  assert.match(token, /^[\w-]{32}$/);
  assert.notEqual((await start(t)).token, token);
  const refusals = [
    [401, { 'x-dsh-token': null }],
    [401, { 'x-dsh-token': token.slice(0, -1) }],
    [403, { host: `rebound.example:${url.port}` }],
    [403, { host: `127.0.0.1.example:${url.port}` }],
    [403, { origin: 'http://other.example' }],
    [403, { origin: 'http://127.0.0.1:1' }],
    [403, { origin: 'null' }],
  ];
  for (const [status, headers] of refusals) {
    for (const [route, body] of [[''], ['api/page?path=b'], ['api/save', { text: 'planted' }]]) {
      const answer = await call(route, { headers, body });
      assert.deepEqual([answer.status, answer.json.ok], [status, false], JSON.stringify(headers));
    }
  }
  assert.equal(
    (await call('api/save', { body: { text: 'x' }, headers: { 'content-type': 'text/plain' } })).status,
    415,
  );
  assert.ok(!existsSync(join(rig.home, 'vault/资料')));

  const { status, headers } = await call(`api/status?token=${token}`, {
    headers: { 'x-dsh-token': null, origin: url.origin },
  });
  assert.equal(status, 200);
  assert.deepEqual(
    [headers['cache-control'], headers['x-content-type-options'], headers['referrer-policy']],
    ['no-store', 'nosniff', 'no-referrer'],
  );
  assert.match(headers['content-security-policy'], /frame-ancestors 'self'/);
  assert.throws(() => rig.run('dsh-knowledge', 'web', '--port', url.port), /choose another --port/);
});

test('a body of 2 MiB is taken, and a larger one is refused', async (t) => {
  const { call } = await start(t),
    limit = 2 << 20;
  assert.equal((await call('api/save', { body: '{"text":"Padded."}'.padEnd(limit) })).status, 200);
  assert.equal((await call('api/save', { body: '', headers: { 'content-length': limit + 1 } })).status, 413);
  assert.equal(
    (await call('api/save', { body: ' '.repeat(limit + 1), headers: { 'transfer-encoding': 'chunked' } }))
      .status,
    413,
  );
  assert.match(
    (await call('api/save', { body: { text: '字'.repeat(500_001) } })).json.error,
    /500000 characters/,
  );
});

test('the routes answer as those of the TypeScript plugin', async (t) => {
  const { call } = await start(t);
  const saved = (await call('api/save', { body: { text: '纸鸢协议是用于低带宽同步的协议。' } })).json;
  assert.partialDeepStrictEqual(saved, { ok: true, wikiPath: 'wiki/事物/纸鸢协议', queued: true });
  assert.match(saved.rawPath, /^资料\/.*\.md$/);
  assert.partialDeepStrictEqual((await call('api/status')).json, {
    stats: { pages: 3, links: 1, 事物: 1 },
    model: null,
    queue: { pending: 1, running: null, recent: [] },
  });
  assert.partialDeepStrictEqual((await call('api/graph')).json, {
    nodes: [{ id: 'a', path: 'a', degree: 1 }],
    edges: [{ source: 'a', target: 'b' }],
  });
  const page = (await call(`api/page?path=${encodeURIComponent(saved.wikiPath)}`)).json;
  assert.partialDeepStrictEqual(page, {
    title: '纸鸢协议',
    category: '事物',
    definition: '纸鸢协议是用于低带宽同步的协议。',
    relations: [],
  });
  assert.equal((await call('api/page?path=index')).json.title, '知识索引');

  const failures = [
    [400, 'api/page'],
    [404, 'api/page?path=none'],
    [404, 'api/page?path=../secret'],
    [400, 'api/search?q='],
    [405, 'api/save'],
    [405, 'api/status', {}],
    [404, 'api/other'],
    [400, 'api/save', { text: ' ' }],
    [400, 'api/save', { text: 7 }],
    [400, 'api/save', '{'],
    [404, 'api/delete', { path: 'none' }],
    [400, 'api/delete', { path: 'b' }],
    [400, 'api/delete', { path: saved.rawPath }],
    [409, 'api/undo', {}],
  ];
  for (const [status, route, body] of failures) {
    const answer = await call(route, { body });
    assert.deepEqual(
      [answer.status, answer.json.ok, typeof answer.json.error],
      [status, false, 'string'],
      route,
    );
  }
  assert.deepEqual((await call('api/delete', { body: { path: saved.wikiPath } })).json, {
    ok: true,
    path: saved.wikiPath,
    title: '纸鸢协议',
    cleaned: [],
  });
  assert.equal((await call('api/undo', { body: { id: 'an earlier job' } })).status, 409);
  assert.equal((await call('api/undo', { body: { id: saved.wikiPath } })).status, 200);
});
