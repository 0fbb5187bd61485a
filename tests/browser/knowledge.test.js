import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { HOSTILE, Rig, assertInert, clickNode, pointAt, sees, shown } from './rig.js';

const VAULT = {
  'vault/wiki/事物/Kite.md':
    '# Kite\n\nA protocol by [[Lin|its author]]. See [[Lin#Work]], [[Nowhere]] and `[[code]]`.\n',
  'vault/wiki/人物/Lin.md': `---\nmade: ["[[Kite]]"]\n---\n# Lin\n\n她在雾港研究低带宽同步。\n\n${'Filler.\n\n'.repeat(60)}## Work\n\nShe breeds axolotls.\n`,
};

const press = (page, name) => page.getByRole('button', { name }).click();

async function open(rig, ...flags) {
  const server = await rig.serve('dsh-knowledge', 'web', '--root', 'vault', ...flags);
  return { server, page: await rig.open(server.url) };
}

async function save(page, text) {
  await press(page, 'New note');
  await page.getByRole('textbox').fill(text);
  await page.keyboard.press('Control+Enter');
}

/** A model that answers each call only when the test gives it pages, or a text. */
async function scriptedModel(rig) {
  let next = Promise.withResolvers();
  const origin = await rig.listen(async (request, response) => {
    await request.toArray();
    const content = await next.promise;
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }] }));
  });
  rig.write({ 'model.yml': `baseUrl: ${origin}/v1\nmodel: scripted\n` });
  return {
    say: (reply) => next.resolve(typeof reply === 'string' ? reply : JSON.stringify({ pages: reply })),
    wait: () => (next = Promise.withResolvers()),
  };
}

test('a note is saved, organized and undone, and the page follows each step', async (t) => {
  const rig = new Rig(t),
    model = await scriptedModel(rig);
  rig.write({ 'vault/.keep': '' });
  const { page } = await open(rig, '--config', 'model.yml');
  await sees(page, '.reader', 'Nothing here yet');
  const note = 'Lanternfish is a tool that compacts logs.\n\n    Mira  wrote it.';
  await save(page, note);
  await sees(page, 'article h1', 'Lanternfish');
  await sees(page, '.queue', 'Organizing');

  model.say([
    {
      title: 'Lanternfish',
      category: '事物',
      summary: 'Compacts logs.',
      definition: 'A log compactor.',
      relations: ['Mira'],
    },
    { title: 'Mira', category: '人物', summary: 'An engineer.', definition: 'She wrote Lanternfish.' },
  ]);
  await sees(page, '.queue li.done', 'created Mira');
  await sees(page, 'article', 'A log compactor.');
  assert.deepEqual(await shown(page), ['wiki/事物/Lanternfish', 'wiki/人物/Mira']);

  await page.locator('.list', { hasText: 'Sources' }).getByRole('link').click();
  await sees(page, 'article pre', 'Mira  wrote it.');
  const raw = new URLSearchParams(new URL(page.url()).hash.slice(1)).get('page');
  assert.ok(readFileSync(join(rig.home, 'vault', `${raw}.md`), 'utf8').endsWith(note));
  assert.equal(await page.getByRole('button', { name: 'Delete page' }).count(), 0);

  await press(page, 'Undo organizing');
  await sees(page, '.facts', '1 page ');
  await sees(page, '.queue li', 'Undone');
  model.wait();
  model.say('no JSON here');
  await press(page, 'Retry');
  await sees(page, '.queue li.failed', 'Failed');
});

test('wikilinks, headings, backlinks, nodes, Back and search all open pages', async (t) => {
  const rig = new Rig(t);
  rig.write(VAULT);
  const { page } = await open(rig);
  await sees(page, 'article h1', 'Kite');
  assert.deepEqual(await page.locator('article .unresolved, article code').allTextContents(), [
    'Nowhere',
    '[[code]]',
  ]);
  await page.getByRole('link', { name: 'its author' }).click();
  await sees(page, 'article h1', 'Lin');
  await sees(page, '.properties a', 'Kite');
  await page.locator('.list', { hasText: 'Backlinks' }).getByRole('link', { name: 'Kite' }).click();
  await page.getByRole('link', { name: 'Lin#Work' }).click();
  await page.waitForFunction(() => document.querySelector('.reader').scrollTop > 500);
  await page.goBack();
  await sees(page, 'article h1', 'Kite');

  for (const query of ['axolotl', '带宽']) {
    await page.getByRole('combobox').fill(query);
    await sees(page, '[role=option] mark', query);
    await page.keyboard.press('Enter');
    await sees(page, 'article h1', 'Lin');
    await clickNode(page, 'wiki/事物/Kite');
    await sees(page, 'article h1', 'Kite');
  }
  await page.getByRole('combobox').fill('zzz (');
  await sees(page, '.results', 'Nothing found');
});

test('a delete asks twice, and undo brings back the page and its links', async (t) => {
  const rig = new Rig(t);
  rig.write(VAULT);
  const { page } = await open(rig),
    file = join(rig.home, 'vault/wiki/人物/Lin.md');
  await page.getByRole('link', { name: 'its author' }).click();
  await sees(page, 'article h1', 'Lin');
  await press(page, 'Delete page');
  await page.keyboard.press('Enter');
  assert.ok(await page.locator('.confirm').isHidden());
  assert.ok(existsSync(file));

  await press(page, 'Delete page');
  await page.locator('.confirm .danger').click();
  await sees(page, 'article h1', 'Kite');
  assert.deepEqual(await shown(page), ['wiki/事物/Kite']);
  assert.ok(!existsSync(file));

  await press(page, 'Undo deleting “Lin”');
  await sees(page, 'article h1', 'Lin');
  for (const [path, text] of Object.entries(VAULT))
    assert.equal(readFileSync(join(rig.home, path), 'utf8'), text);
});

test('outside edits show, and a note that cannot be saved stays in its box', async (t) => {
  const rig = new Rig(t);
  rig.write(VAULT);
  const { page, server } = await open(rig);
  await sees(page, 'article h1', 'Kite');
  rig.write({ 'vault/wiki/事物/Kite.md': '# Kite\n\nEdited elsewhere.' });
  await sees(page, 'article', 'Edited elsewhere.');
  rig.run('dsh-knowledge', '--root', 'vault', 'save', 'Tides rise twice a day.');
  await sees(page, '.queue', '1 waiting · no model is configured');

  assert.equal(await server.stop(), 0);
  await sees(page, '.notice', 'cannot be reached');
  await save(page, 'Do not lose me');
  await page.locator('.toast.error').waitFor();
  assert.equal(await page.getByRole('textbox').inputValue(), 'Do not lose me');
});

test('a restarted server and a damaged file get words that say what to do', async (t) => {
  const rig = new Rig(t);
  rig.write({ 'vault/Note.md': 'Kept.', 'vault/Old.md': Buffer.from([0x41, 0xe9, 0x80]) });
  const serve = (...options) => rig.serve('dsh-knowledge', 'web', '--root', 'vault', ...options);
  const first = await serve();
  const page = await rig.open(`${first.url}#page=Old`);
  await sees(page, '.blank', 'save it as UTF-8');
  await first.stop();
  await sees(page, '.notice', 'start it again');
  await serve('--port', new URL(first.url).port);
  await sees(page, '.notice', 'token is old');
  await page.reload();
  await sees(page, 'h1', 'Cannot show this page');
});

test('script in a note does nothing, and a note loads nothing', async (t) => {
  const rig = new Rig(t),
    requests = [];
  const other = await rig.listen((request, response) => (requests.push(request.url), response.end()));
  const body = [
    HOSTILE,
    `<style>@import "${other}/css"</style><iframe src="${other}/frame"></iframe><meta http-equiv="refresh" content="0;${other}">`,
    `![picture](${other}/image) ![[${other}/embed]] [a](javascript:window.pwned=1) [b](<java\tscript:window.pwned=1>) <javascript:pwned=1>`,
    `[c](data:text/html,x) [d](${other}/"onmouseover="pwned=1 "\\"onmouseover=\\"pwned=1") [e](mailto:"onmouseover="pwned=1)`,
    `[[Trap#"onmouseover="pwned=1|${HOSTILE}]] note[^data]\n\n[^data]: foot\n\n\`\`\`"><img src=x>\ncode\n\`\`\``,
  ].join('\n\n');
  rig.write({
    'vault/wiki/概念/Trap.md': `---\ntitle: '${HOSTILE}'\nsummary: '${HOSTILE}'\nupdated: '${HOSTILE}'\n'${HOSTILE}': '${HOSTILE}'\n---\n${body}`,
  });
  const { page } = await open(rig);
  await sees(page, 'article', HOSTILE);
  await pointAt(page, 'wiki/概念/Trap');
  await page.locator('.tooltip strong').waitFor();
  await page.getByRole('combobox').fill('pwned');
  await page.getByRole('option').waitFor();
  await assertInert(page);
  const links = await page
    .locator('article a')
    .evaluateAll((all) => all.map((a) => [a.protocol, a.getAttributeNames()]));
  assert.ok(links.length >= 4);
  for (const [protocol, names] of links) {
    assert.match(protocol, /^(http|mailto):$/);
    assert.deepEqual(
      names.filter((name) => !['href', 'class', 'target', 'rel'].includes(name)),
      [],
    );
  }
  await save(page, body);
  await sees(page, '.facts', '1 source');
  await assertInert(page);

  // Even markup that got in could neither run nor load.
  page.removeAllListeners('console').removeAllListeners('request');
  const refused = await page.evaluate(
    (other) =>
      new Promise((resolve) => {
        const directives = new Set();
        addEventListener(
          'securitypolicyviolation',
          (event) => directives.add(event.effectiveDirective).size === 3 && resolve([...directives].sort()),
        );
        document.body.insertAdjacentHTML('beforeend', `<img src="${other}/late" onerror="window.pwned=1">`);
        fetch(other).catch(() => {});
      }),
    other,
  );
  assert.deepEqual(refused, ['connect-src', 'img-src', 'script-src-attr']);
  assert.deepEqual(requests, []);
});

test('the queue says why it waits, and a job can be cancelled, retried and dismissed', async (t) => {
  const rig = new Rig(t);
  let isOpen = false;
  const origin = await rig.listen(async (request, response) => {
    await request.toArray();
    if (!isOpen) return response.writeHead(402).end('{"error": {"message": "Insufficient Balance"}}');
    const pages = [{ title: 'Seaweed', category: '事物', summary: 'Grows.', definition: 'Kelp is a plant.' }];
    response.end(JSON.stringify({ choices: [{ message: { content: JSON.stringify({ pages }) } }] }));
  });
  rig.write({ 'model.yml': `baseUrl: ${origin}/v1\nmodel: scripted\n`, 'vault/.keep': '' });
  const { page } = await open(rig, '--config', 'model.yml');
  const item = (title) => page.locator('.queue li', { hasText: title });
  await save(page, 'Tides rise twice a day.');
  await sees(page, '.queue .reason', 'Insufficient Balance');
  await press(item('Tides'), 'Cancel');
  await press(item('Cancelled'), 'Retry');
  await press(item('Tides'), 'Cancel');
  await press(item('Cancelled'), 'Dismiss');
  await item('Tides').waitFor({ state: 'detached' });

  await save(page, 'Kelp is a plant.');
  await sees(page, 'article h1', 'Kelp');
  await sees(page, '.queue .reason', 'Insufficient Balance');
  const draft = page.url();
  isOpen = true;
  await press(page, 'Try now');
  await sees(page, 'article h1', 'Seaweed');

  // As when the model is faster than the page.
  await page.evaluate(() => (location.hash = '#page=nowhere'));
  await sees(page, '.reader', 'Cannot open this page');
  await page.goto(draft);
  await sees(page, 'article h1', 'Seaweed');
});

test('a page is renamed and merged, and a double click undoes one change', async (t) => {
  const rig = new Rig(t);
  rig.write({ ...VAULT, 'vault/wiki/事物/Glider.md': '# Glider\n\nIt has no string.\n' });
  const { page } = await open(rig);
  await sees(page, 'article h1', 'Kite');
  for (const [command, answer, title] of [
    ['Rename page', 'Box kite', 'Box kite'],
    ['Merge into', 'Glider', 'Glider'],
  ]) {
    await press(page, command);
    await page.locator('.confirm input').fill(answer);
    await page.keyboard.press('Enter');
    await sees(page, 'article h1', title);
  }
  await sees(page, 'article', 'A protocol by');
  await page.getByRole('button', { name: 'Undo merging' }).dblclick({ delay: 150 });
  await page.getByRole('button', { name: 'Undo renaming' }).waitFor();
  assert.ok(existsSync(join(rig.home, 'vault/wiki/事物/Box kite.md')));
  await press(page.locator('.queue li', { hasText: 'Renamed' }), 'Undo');
  await page.locator('.queue li').waitFor({ state: 'detached' });
  assert.ok(existsSync(join(rig.home, 'vault/wiki/事物/Kite.md')));
});

test('a save whose reply is lost is saved once, and a note can be forgotten', async (t) => {
  const rig = new Rig(t);
  rig.write(VAULT);
  const { page } = await open(rig);
  await page.route('**/api/save', async (route) => (await route.fetch(), route.abort()), { times: 1 });
  await save(page, 'The door code is hunter2.');
  await page.locator('.toast.error').waitFor();
  await press(page, /^Save$/);
  await sees(page, '.toast', 'Saved');
  assert.equal(readdirSync(join(rig.home, 'vault/资料')).length, 1);

  await page.locator('.list', { hasText: 'Sources' }).getByRole('link').click();
  await press(page, 'Forget note');
  await sees(page, '.confirm', 'Removed: wiki/');
  await press(page, 'Erase');
  await sees(page, 'article h1', 'Kite');
  await sees(page, '.facts', '0 sources');
});
