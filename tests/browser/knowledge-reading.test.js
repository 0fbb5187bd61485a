import assert from 'node:assert/strict';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Rig, sees } from './rig.js';

const FILLER = 'Filler.\n\n'.repeat(80);

async function open(t, files, name, options) {
  const rig = new Rig(t);
  rig.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`vault/${path}`, text])));
  const server = await rig.serve('dsh-knowledge', 'web', '--root', 'vault');
  return { rig, page: await rig.open(`${server.url}#${new URLSearchParams({ page: name })}`, options) };
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const scrolled = (page, isThere) =>
  page.waitForFunction(`(${isThere})(document.querySelector('.reader').scrollTop)`);

test('a raw note is shown exactly and can be copied, and any page has its source', async (t) => {
  const note = 'Clean up\n\nrm -rf build/*/*.o\ndef __init__(self, *args)\n$HOME/$USER  %%x%%\n';
  const raw = `---\ntitle: Clean up\nsaved: today\nsource: user\n---\n\n# Clean up\n\n${note}`;
  const permissions = ['clipboard-read', 'clipboard-write'];
  const files = { '资料/a.md': raw, 'Page.md': '**Bold** [[资料/a]] %% aside %%' };
  const { page } = await open(t, files, 'Page', { permissions });
  await page.getByRole('button', { name: 'as it is written' }).click();
  assert.deepEqual(await texts(page, 'article pre'), [files['Page.md']]);

  await page.locator('.list', { hasText: 'Sources' }).getByRole('link').click();
  await sees(page, 'article h1', 'Clean up');
  assert.deepEqual(await texts(page, 'article pre'), [note]);
  await page.getByRole('button', { name: 'Copy the text' }).click();
  await sees(page, '.toast', 'Copied');
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), note);
});

test('an Obsidian note reads as it does there', async (t) => {
  const note = [
    '---\naliases:\n-\ntags: [Boats]\n---',
    'Seen %% not this %%==bright **and** bold==, but a == b == c. ^first',
    '> [!warning]- Mind the *gap*\n> Folded text.',
    '> [!tip]\n> Open text.',
    '> Only a quote.',
    'See https://example.com/a_b?c=d, #travel/Norway and `#code`.',
    '$\\frac{a}{b}$ in $HOME/$USER and $\\text{<img src=x>}\\nosuch$ or $\\text{<i>}$',
    '![[Other#Part]]\n\n![[Note]]',
  ].join('\n\n');
  const other = 'Not embedded.\n\n## Part\n\nEmbedded, with [[Note|a link]]. #travel\n\n## Rest\n\nNor this.';
  const { page } = await open(t, { 'Note.md': note, 'Other.md': other }, 'Note');
  await sees(page, 'article .embed', 'Embedded, with a link.');
  const text = await page.locator('article').textContent();
  assert.doesNotMatch(text, /not this|\^first|\[!|null|aliases|Not embedded|Nor this/);
  assert.match(text, /a == b == c.*\$HOME\/\$USER/s);
  assert.deepEqual(await texts(page, 'article mark'), ['bright and bold']);
  assert.deepEqual(await texts(page, '.callout summary'), ['Mind the gap', 'tip']);
  assert.ok(await page.getByText('Folded text.').isHidden());
  assert.ok(await page.getByText('Open text.').isVisible());
  assert.equal((await page.locator('blockquote').textContent()).trim(), 'Only a quote.');
  assert.equal(await page.locator('a.external').getAttribute('href'), 'https://example.com/a_b?c=d');
  assert.equal(await page.locator('math mfrac').count(), 1);
  assert.equal(await page.locator('article :is(img, i)').count(), 0);
  assert.deepEqual(await texts(page, '.tag'), ['#Boats', '#travel/Norway', '#travel']);

  await page.locator('.embed .tag').click();
  await sees(page, '[role=option]', 'Other');
  assert.equal(await page.getByRole('option').count(), 2);
  await page.getByRole('combobox').fill('[color:red]');
  await sees(page, '.results .hint', 'searched as words');
});

test('pasted code keeps its marks in the draft, and only harmless HTML is markup', async (t) => {
  const note = 'Press <kbd>Esc</kbd> for H<sub>2</sub>O<!-- not this -->, a Vec<u> or <b onclick="x">y</b>.\n\n<!-- nor\nthis -->\n';
  const { page } = await open(t, { 'Note.md': note }, 'Note');
  await sees(page, 'article', 'Press Esc for H2O, a Vec<u> or <b onclick="x">y</b>.');
  assert.deepEqual(await texts(page, 'article p *'), ['Esc', '2']);
  assert.doesNotMatch(await page.locator('article').textContent(), /this/);

  const lines = ['rm -rf build/*/*.o', 'def __init__(self, *args)', '$HOME/$USER'];
  await page.getByRole('button', { name: 'New note' }).click();
  await page.locator('textarea').fill(lines.join('\n'));
  await page.keyboard.press('Control+Enter');
  await sees(page, 'article h1', lines[0]);
  assert.deepEqual((await texts(page, 'article li')).slice(0, 3), lines);
});

test('the images of the vault are shown, and an SVG can neither run nor load', async (t) => {
  const requests = [];
  const files = { 'notes/Note.md': '![[Dot.svg|40]] ![a dot](../img/dot.svg) ![[none.png]] ![[link.svg]] ![[.hidden/x.svg]]' };
  const { rig, page } = await open(t, { 'Start.md': '[[Note]]', ...files }, 'Start');
  const other = await rig.listen((request, response) => (requests.push(request.url), response.end()));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.pwned=1"><script>top.pwned=1</script><image href="${other}/x"/></svg>`;
  rig.write({ 'vault/img/dot.svg': svg, 'vault/.hidden/x.svg': svg, 'outside.svg': svg });
  symlinkSync(join(rig.home, 'outside.svg'), join(rig.home, 'vault/link.svg'));
  page.removeAllListeners('request');
  await page.locator('article a').click();
  await page.waitForFunction(() => {
    const images = [...document.querySelectorAll('article img')];
    return images.length === 2 && images.every((image) => image.naturalWidth === 9);
  });
  assert.equal((await page.locator('article img').first().boundingBox()).width, 40);
  assert.deepEqual(await texts(page, '.unresolved'), ['none.png', 'link.svg', '.hidden/x.svg']);
  assert.equal(await page.evaluate(() => window.pwned), undefined);
  assert.deepEqual(requests, []);
});

test('a link to a block goes there, Back keeps the place, and every backlink can be reached', async (t) => {
  const files = { 'A.md': `${FILLER}[[B#^deep|down]]`, 'B.md': `${FILLER}The block. ^deep\n\n${FILLER}` };
  for (let number = 0; number < 320; number++) files[`n${number}.md`] = '[[B]]';
  const { page } = await open(t, files, 'A');
  await page.getByRole('link', { name: 'down' }).click();
  await sees(page, 'article h1', 'B');
  await scrolled(page, (top) => top > 1500);
  assert.ok((await page.getByText('The block.').boundingBox()).y < 200);

  await page.getByRole('button', { name: 'Show more (21)' }).click();
  assert.equal(await page.locator('.list a').count(), 321);
  await page.goBack();
  await sees(page, 'article h1', 'A');
  await scrolled(page, (top) => top > 1500);
});

test('a file that vanishes for a moment stays open', async (t) => {
  const { rig, page } = await open(t, { 'A.md': 'Still here. [[B]]', 'B.md': '' }, 'A');
  await sees(page, 'article', 'Still here.');
  const [file, away] = ['vault/A.md', 'A.md'].map((path) => join(rig.home, path));
  renameSync(file, away);
  await sees(page, '.gone', 'no longer in the vault');
  await sees(page, 'article', 'Still here.');
  renameSync(away, file);
  await page.locator('.gone').waitFor({ state: 'hidden' });
  await sees(page, 'article h1', 'A');
});
