// What a user does in DSH's page, in either version.

import { IS_FIRST_VERSION, PATIENCE_MS } from './home.js';

export class DshWindow {
  /** The page's uncaught errors. */
  faults = [];

  /** Opens DSH for the first time, with a workspace for each folder. */
  static async open(browser, dsh, folders) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, locale: 'en' });
    const window = new DshWindow(page, dsh.url);
    // With only loopback the browser says that it is offline, and DSH 0.2 then does not connect.
    await page.addInitScript(() => Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true }));
    await page.request.get(dsh.login);
    for (const path of folders) await window.ask('workspace', 'create', { path });
    await page.goto(dsh.url);
    await window.press('Continue');
    return window;
  }

  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.composer = page.locator(IS_FIRST_VERSION ? 'textarea' : '[data-composer-input]').first();
    page.setDefaultTimeout(PATIENCE_MS);
    // The URL of DSH's bundle lists every module in it.
    page.on('pageerror', (error) => this.faults.push(error.stack.replaceAll(/\?\?[^:\s]+/g, '')));
  }

  /** Calls DSH's own API, and resolves to the text of its answer. */
  async ask(service, action, request) {
    const method = `${service}${IS_FIRST_VERSION ? '.' : '/'}${action}`;
    const payload = IS_FIRST_VERSION ? (request ?? {}) : { args: { request } };
    const response = await this.page.request.post(`${this.url}/api/${method}`, { data: { type: 'client-request', rpcId: '1', method, payload } });
    return response.text();
  }

  /** The headers with which a page that was opened now would reach a plugin's route. */
  async credentials(route) {
    if (IS_FIRST_VERSION) {
      const html = await (await this.page.request.get(this.url)).text();
      return { 'x-dsh-token': new RegExp(`dsh-graphs:${route}" content="(.+?)"`).exec(html)?.[1] ?? '' };
    }
    const cookies = await this.page.context().cookies();
    return { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join('; ') };
  }

  /** Set `SCREENSHOTS` to a folder to see what the tests saw. */
  async photograph(name) {
    const folder = process.env.SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: `${folder}/${name.replace(/\W+/g, '-').slice(0, 30)}.png` });
  }

  press(name, within = this.page) {
    return within.getByRole('button', { name, exact: true }).last().click();
  }

  sees(text, within = this.page) {
    return within.getByText(text).filter({ visible: true }).last().waitFor();
  }

  async newSession(workspace) {
    const { page } = this;
    await page.getByRole('treeitem').filter({ hasText: workspace }).first().hover();
    await page.getByRole('button', { name: new RegExp(`new session in ${workspace}`, 'i') }).click();
    await page.locator('[data-chat-flow-kind]').first().waitFor({ state: 'detached' });
    // Until the switch is through, a line would go to the session before.
    await page.getByRole('button', { name: 'Choose workspace' }).filter({ hasText: workspace }).waitFor();
  }

  /** Chooses the mode of a session that is still empty. */
  async chooseMode(name) {
    await this.press('Standard mode');
    await this.page.getByRole('menuitem', { name }).click();
    await this.page.getByRole('button', { name, exact: true }).waitFor();
  }

  async type(line) {
    await this.composer.fill(line);
    await this.composer.press('Enter');
  }

  /** Starts a turn that the model has planned, and resolves to its tools' results when it is over. */
  async take(turn, meanwhile) {
    const tails = this.page.locator('[data-turn-tail]');
    const before = await tails.count();
    await this.type(turn.task);
    await meanwhile?.();
    await tails.nth(before).waitFor();
    return turn.results;
  }

  async openSettings() {
    if (IS_FIRST_VERSION) return this.press('Settings');
    await this.press('Account menu');
    await this.page.getByRole('menuitem', { name: 'Settings' }).click();
  }
}
