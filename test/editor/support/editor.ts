import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type Page } from 'playwright-core';
import type { NodeRed } from '../../../scripts/lib/node-red';
import { eventually as repeat } from '../../support/harness';

export function launchBrowser() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const candidates = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(executablePath, 'Install Chromium, or set CHROMIUM to its path');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Repeats a check until it passes, for as long as a busy browser may need. */
export function eventually(check) {
  return repeat(check, 10_000);
}

/** The Node-RED editor in a browser page, driven as a person would. */
export class Editor {
  readonly errors: string[] = [];

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(15_000);
    page.on('pageerror', (error) => this.errors.push(error.stack ?? error.message));
    // Node-RED catches what a node's editor code throws, and only logs it.
    page.on('console', (message) => {
      if (/^(onedit|onpalette|Validation error|Definition error)/.test(message.text()))
        this.errors.push(message.text());
    });
  }

  static async open(browser: Browser, nodeRed: NodeRed, { user = '', theme = 'light', ...options } = {}) {
    const page = await browser.newPage({
      viewport: { width: 1400, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
      ...options,
    });
    const editor = new Editor(page);
    await page.addInitScript((name) => localStorage.setItem('view-dark-theme', name), theme);
    await page.goto(`${nodeRed.url}/`);
    if (user) {
      await page.fill('#node-dialog-login-username', user);
      await page.fill('#node-dialog-login-password', user);
      await page.click('#node-dialog-login-submit');
    }
    await page.waitForSelector('.red-ui-palette-node[data-palette-type="mcp-tool"]');
    await page.waitForSelector('#red-ui-loading-progress', { state: 'hidden' });
    return editor;
  }

  get dialog() {
    return this.page.locator('.red-ui-tray').last();
  }

  get sidebar() {
    return this.page.locator('.mcp-sidebar');
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.errors, []);
  }

  action(name) {
    return this.page.evaluate((action) => RED.actions.invoke(action), name);
  }

  async edit(id) {
    await this.page.evaluate((nodeId) => {
      const node = RED.nodes.node(nodeId);
      if (node._def.category === 'config') RED.editor.editConfig('', node.type, nodeId);
      else RED.editor.edit(node);
    }, id);
    await this.dialogOpened();
  }

  /** Node-RED moves the focus once the tray has slid in, which would cut into typing. */
  async dialogOpened() {
    await this.dialog.locator('.mcp-dialog').waitFor();
    await eventually(async () =>
      assert.ok(await this.dialog.evaluate((tray) => tray.contains(document.activeElement))),
    );
  }

  async done(button = 'ok') {
    const tray = await this.dialog.elementHandle();
    await this.dialog.locator(`#node-dialog-${button}, #node-config-dialog-${button}`).click();
    await this.page.waitForFunction((closing) => !closing.isConnected, tray);
  }

  tab(name) {
    return this.page.locator(`.mcp-tabs a[href="#${name}"]`).last().click();
  }

  async deploy() {
    const deployed = this.page.waitForResponse(
      (response) => response.request().method() === 'POST' && response.url().endsWith('/flows'),
    );
    await this.page.click('#red-ui-header-button-deploy');
    assert.equal((await deployed).status(), 200);
    await this.page.waitForSelector('#red-ui-header-shade', { state: 'hidden' });
  }

  /** Opens an entry of the sidebar's catalog in Try it. */
  async pick(name) {
    if (!(await this.sidebar.isVisible())) await this.action('mcp:show-mcp-tab');
    await this.tab('catalog');
    await this.sidebar.locator('.mcp-entry', { has: this.page.getByText(name, { exact: true }) }).click();
  }

  async run(outcome = 'ok') {
    await this.sidebar.locator('button[type="submit"]').first().click();
    return this.outcome(outcome);
  }

  /** Waits for the call in Try it to reach an outcome, and returns the text shown for it. */
  async outcome(outcome) {
    const trial = this.sidebar.locator('.mcp-trial');
    await eventually(async () => {
      assert.equal(
        await trial.locator('.mcp-outcome').getAttribute('data-outcome'),
        outcome,
        await trial.innerText(),
      );
    });
    return trial.innerText();
  }

  /** Clicks the download of this name in Try it, and returns its bytes. */
  async download(fileName) {
    const started = this.page.waitForEvent('download');
    await this.sidebar.getByRole('button', { name: `${fileName} (` }).click();
    const download = await started;
    assert.equal(download.suggestedFilename(), fileName);
    return readFileSync(await download.path());
  }

  /** A node as it would be exported. */
  saved(id) {
    return this.page.evaluate(
      (nodeId) => JSON.parse(JSON.stringify(RED.nodes.convertNode(RED.nodes.node(nodeId)))),
      id,
    );
  }

  isDirty() {
    return this.page.evaluate(() => RED.nodes.dirty());
  }

  /** The reasons for which nodes are marked invalid, by node id. */
  problems() {
    return this.page.evaluate(() => {
      const nodes = [];
      RED.nodes.eachNode((node) => void nodes.push(node));
      RED.nodes.eachConfig((node) => void nodes.push(node));
      const invalid = nodes.filter((node) => node.valid === false);
      return Object.fromEntries(invalid.map((node) => [node.id, node.validationErrors.join('\n')]));
    });
  }

  /** The ids of the nodes on the open flow that carry a hint. */
  hinted() {
    return this.page
      .locator('.mcp-hint-badge:not(.hide)')
      .evaluateAll((badges) => badges.map((badge) => badge.parentElement.id).sort());
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
