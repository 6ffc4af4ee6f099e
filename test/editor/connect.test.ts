import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { eventually } from './support/editor';
import { response, rows, SERVER, TAB, TOKEN, tool } from './support/flows';
import { describeEditor } from './support/suite';

const FLOW = rows([tool('status'), response('out')], [tool('start', { scopes: 'write', wires: [['out']] })]);

/** The names of the tools that a token gets, or the status of the refusal. */
async function toolsFor(url, token) {
  const reply = await fetch(url, {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json',
      Authorization: `Bearer ${token}`,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
  return reply.ok ? (await reply.json()).result.tools.map(({ name }) => name).sort() : reply.status;
}

async function openServer(editor) {
  await editor.edit('server');
  await editor.page.waitForSelector('#mcp-snippet:not(:empty)');
}

async function copy(editor, label) {
  await editor.dialog.getByRole('button', { name: label }).last().click();
  return editor.clipboard();
}

describeEditor(
  "the server's dialog, under other roots",
  (open) => {
    it('gives a curl command that works, and replaces the token on deploy', async () => {
      const { editor, page, nodeRed } = await open([TAB, SERVER, ...FLOW]);
      await openServer(editor);
      const url = await copy(editor, 'Copy the URL');
      const generated = await copy(editor, 'Copy the token');
      assert.equal(url, `http://127.0.0.1:${nodeRed.port}/api/mcp`);
      await page.selectOption('#mcp-client', 'curl');
      assert.ok(!(await page.innerText('#mcp-snippet')).includes(generated));
      const env = { ...process.env, no_proxy: '127.0.0.1' };
      const output = execFileSync('sh', ['-c', await copy(editor, 'Copy the set-up')], {
        env,
        stdio: 'pipe',
      });
      assert.equal(JSON.parse(output).result.tools.length, 2);
      await editor.dialog.getByRole('button', { name: 'Show or hide' }).click();
      assert.ok((await page.innerText('#mcp-snippet')).includes(generated));

      await editor.dialog.getByRole('button', { name: 'Replace the token' }).click();
      const replaced = await copy(editor, 'Copy the token');
      await page.fill('#node-config-input-publicUrl', 'https://plant.example.com');
      assert.equal(await page.inputValue('#mcp-url'), 'https://plant.example.com/api/mcp');
      await editor.done();
      await openServer(editor);
      assert.equal(await page.inputValue('#mcp-token'), replaced);
      await editor.done();
      assert.equal(await toolsFor(url, replaced), 401);

      await editor.deploy();
      await eventually(async () => assert.deepEqual(await toolsFor(url, replaced), ['start', 'status']));
      assert.equal(await toolsFor(url, generated), 401);
      await openServer(editor);
      assert.equal(await page.inputValue('#mcp-token'), replaced);
      await editor.done();
      assert.equal(await editor.isDirty(), false);
    });

    it('adds and revokes named tokens', async () => {
      const { editor } = await open([TAB, { ...SERVER, credentials: { token: TOKEN } }, ...FLOW]);
      await openServer(editor);
      const url = await copy(editor, 'Copy the URL');
      await editor.tab('access');
      const add = async (scopes) => {
        await editor.dialog.getByRole('button', { name: 'add token' }).click();
        await editor.dialog.getByLabel('Scopes').last().fill(scopes);
        return copy(editor, 'Copy the token');
      };
      const [reader, writer] = [await add(''), await add('write')];
      await editor.tab('connect');
      assert.ok((await copy(editor, 'Copy the set-up')).includes(TOKEN));
      await editor.dialog.getByLabel('Signs in as').selectOption({ index: 2 });
      const setup = await copy(editor, 'Copy the set-up');
      assert.deepEqual(
        [TOKEN, reader, writer].map((token) => setup.includes(token)),
        [false, false, true],
      );
      await editor.done();
      await editor.deploy();
      const access = () => Promise.all([reader, writer, TOKEN].map((token) => toolsFor(url, token)));
      const all = ['start', 'status'];
      await eventually(async () => assert.deepEqual(await access(), [['status'], all, all]));

      await openServer(editor);
      await editor.tab('access');
      await editor.dialog.locator('.red-ui-editableList-item-remove').last().click();
      await editor.done();
      await editor.deploy();
      await eventually(async () => assert.deepEqual(await access(), [['status'], 401, all]));
    });
  },
  { settings: "httpAdminRoot: '/admin', httpNodeRoot: '/api'" },
);

const ADMIN_AUTH = `adminAuth: (() => {
  const users = { writer: '*', reader: 'read' };
  const find = async (username) => (users[username] ? { username, permissions: users[username] } : null);
  return { type: 'credentials', users: find, authenticate: find };
})()`;

describeEditor(
  'the editor behind a login',
  (open) => {
    it('lets a user who may deploy see the token and run a tool', async () => {
      const { editor, page } = await open(undefined, { user: 'writer' });
      await editor.pick('status');
      await editor.run();
      await editor.sidebar.getByRole('button', { name: 'Connect' }).click();
      await eventually(async () => assert.equal(await page.inputValue('#mcp-token'), TOKEN));
    });

    it('shows a read-only user the catalog, but no token, no Run button and no calls', async () => {
      const { editor, page } = await open(undefined, { user: 'reader' });
      const refused = [];
      page.on('response', (reply) => reply.status() === 401 && refused.push(reply.url()));
      await editor.pick('status');
      await editor.sidebar.getByText('Only users who may deploy can try it').waitFor();
      assert.equal(await editor.sidebar.locator('form').count(), 0);
      await editor.tab('calls');
      await editor.sidebar.getByText('Only users who may deploy can see calls').waitFor();
      await openServer(editor);
      assert.equal(await page.inputValue('#mcp-token'), '');
      assert.match(await page.innerText('#mcp-snippet'), /YOUR_TOKEN/);
      assert.deepEqual(refused, []);
    });
  },
  { settings: ADMIN_AUTH, flows: [TAB, { ...SERVER, credentials: { token: TOKEN } }, ...FLOW] },
);
