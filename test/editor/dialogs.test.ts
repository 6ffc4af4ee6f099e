import assert from 'node:assert/strict';
import { eventually } from './support/editor';
import { code, response, rows, schema, SERVER, TAB, tool } from './support/flows';
import { describeEditor } from './support/suite';

const resource = (id, resourceUri, settings = {}) => ({
  id,
  type: 'mcp-resource',
  server: 'server',
  resourceId: id,
  resourceUri,
  ...settings,
});

describeEditor('the dialogs', (open) => {
  it("find a flow with only FlowFuse's properties valid, and leave it unchanged", async () => {
    const shared = { name: '', server: 'server', title: '', description: 'Two\r\nlines' };
    const nodes = rows(
      [tool('tool', { ...shared, toolName: 'get-status' }), response('out', { name: '' })],
      [
        resource('my-books', 'local://books/{genre}', {
          ...shared,
          mimeType: 'application/json',
          wires: [['out']],
        }),
      ],
      [
        {
          id: 'prompt',
          type: 'mcp-prompt',
          ...shared,
          promptId: 'greet',
          template: 'Hi {{ who }}',
          arguments: schema({ who: { type: 'string' } }),
        },
      ],
      [
        { id: 'ask', type: 'mcp-ask' },
        { id: 'notify', type: 'mcp-notify' },
      ],
      [{ id: 'events', type: 'mcp-events', server: 'server' }],
    );
    const { editor } = await open([TAB, SERVER, ...nodes]);
    for (const node of [SERVER, ...nodes]) {
      await editor.edit(node.id);
      assert.doesNotMatch(
        await editor.dialog.innerText(),
        /node-red-contrib-mcp|\b[a-z]+\.\w+\.(label|unit)\b/,
      );
      await editor.done();
      const { wires: savedWires = [], outputs: _, ...saved } = await editor.saved(node.id);
      const { wires = [], ...original } = node;
      assert.deepEqual([saved, savedWires.flat()], [original, wires.flat()]);
    }
    assert.deepEqual(
      [await editor.problems(), await editor.hinted(), await editor.isDirty()],
      [{}, [], false],
    );
  });

  it('build a schema from rows, and keep what only the JSON view shows', async () => {
    const part = { type: 'string', pattern: '^[A-Z]+$', 'x-mcp-header': 'Code' };
    const inputSchema = JSON.stringify({
      type: 'object',
      properties: { code: part, old: {} },
      additionalProperties: false,
    });
    const { editor, page } = await open([
      TAB,
      SERVER,
      ...rows([tool('tool', { inputSchema }), response('out')]),
    ]);
    await editor.edit('tool');
    const pane = editor.dialog.locator('[data-tab="input"]');
    const addField = async (name, type) => {
      await pane.getByRole('button', { name: 'add field' }).last().click();
      await page.keyboard.type(name);
      await page.keyboard.press('Tab');
      await page.locator(':focus').selectOption(type);
    };
    await pane.getByLabel('Description').first().fill('The code');
    await addField('line', 'choice');
    assert.match(await pane.innerText(), /Give every choice at least one value/);
    await pane.getByLabel('Choices').fill('north\nsouth');
    await addField('photos', 'files');
    await pane.getByLabel('Required').last().uncheck();
    await pane.getByLabel('Default and limits').last().click();
    await pane.getByLabel('Accepted file types').fill('image/*, pdf');
    await pane.getByLabel('Largest file (MB)').fill('2.5');
    await addField('parts', 'list');
    await pane.getByLabel('Each item is').selectOption('object');
    await pane.getByRole('button', { name: 'add field' }).first().click();
    await page.keyboard.type('serial');
    await addField('line', 'text');
    assert.match(await pane.innerText(), /Another field has this name/);
    await pane.getByRole('button', { name: 'JSON' }).click();
    await pane.getByText('"x-mcp-header"').waitFor();
    await pane.getByRole('button', { name: 'Fields' }).click();
    await pane.locator('.red-ui-editableList-item-remove').nth(1).click();
    await editor.tab('options');
    await editor.dialog.getByLabel('Does it only read').selectOption('Yes');
    await editor.dialog.getByLabel('Can it delete').selectOption('No');
    await editor.done();

    const saved = await editor.saved('tool');
    assert.deepEqual(JSON.parse(saved.inputSchema), {
      type: 'object',
      properties: {
        code: { ...part, description: 'The code' },
        line: { type: 'string', enum: ['north', 'south'] },
        photos: {
          type: 'array',
          items: { type: 'object', format: 'file', 'x-accept': ['image/*', '.pdf'], 'x-maxSize': 2.5e6 },
        },
        parts: {
          type: 'array',
          items: { type: 'object', properties: { serial: { type: 'string' } }, required: ['serial'] },
        },
      },
      required: ['line', 'parts'],
      additionalProperties: false,
    });
    assert.deepEqual(
      [saved.readOnlyHint, saved.destructiveHint, saved.idempotentHint],
      [true, false, undefined],
    );

    await editor.edit('tool');
    await editor.tab('output');
    await editor.dialog.getByRole('button', { name: 'JSON' }).click();
    await editor.dialog.locator('.mcp-code-editor .view-lines').click();
    await page.keyboard.insertText('nonsense');
    await editor.dialog.getByText('Correct the schema: not valid JSON').waitFor();
    assert.ok(await editor.dialog.getByRole('button', { name: 'Fields' }).isDisabled());
    await editor.done();
    assert.equal((await editor.saved('tool')).outputSchema, 'nonsense');
  });

  it("show a resource's variables, try a URI, and ask for what is missing", async () => {
    const variables = schema({ id: { type: 'integer', minimum: 1 } });
    const { editor, page } = await open([
      TAB,
      SERVER,
      ...rows([resource('users', 'db://users/{id}', { variables }), response('out')]),
    ]);
    await editor.edit('users');
    const missing = await editor.dialog
      .locator('.input-error')
      .evaluateAll((boxes) => boxes.map(({ id }) => id));
    assert.deepEqual(missing, ['node-input-title', 'node-input-mimeType', 'node-input-description']);
    await page.locator('#node-input-mimeType').pressSequentially('csv');
    await page.locator('.red-ui-autoComplete-container').getByText('text/csv').click();
    await page.fill('#node-input-resourceUri', 'db://users/{id}/{part');
    await editor.dialog.getByText('each { needs its }').waitFor();
    await page.fill('#node-input-resourceUri', 'db://users/{id}/{part}');
    await editor.dialog.getByLabel('msg.payload.id').fill('1, 2');
    await editor.dialog.getByLabel('msg.payload.part').fill('name, address');
    await page.fill('#mcp-sample-uri', 'db://users/2/first%20name');
    assert.equal(await page.innerText('#mcp-sample-result'), 'msg.payload = {"id":"2","part":"first name"}');
    await page.fill('#mcp-sample-uri', 'db://orders/2');
    assert.match(await page.innerText('#mcp-sample-result'), /does not fit/);
    await page.check('#node-input-lookup');
    await editor.done();

    const saved = await editor.saved('users');
    assert.deepEqual(JSON.parse(saved.variables).properties, {
      id: { type: 'integer', minimum: 1, enum: [1, 2] },
      part: { type: 'string', enum: ['name', 'address'] },
    });
    assert.deepEqual(
      [saved.mimeType, saved.lookup, saved.outputs, saved.wires],
      ['text/csv', true, 2, [['out'], []]],
    );
  });

  it('say before a deploy what is wrong and what to do', async () => {
    const nodes = [
      tool('badName', { toolName: 'Größe prüfen' }),
      tool('twinA', { toolName: 'twin' }),
      tool('twinB', { toolName: 'twin' }),
      tool('disabledTwin', { toolName: 'twin', d: true }),
      tool('badSchema', { inputSchema: schema({ a: { type: 'text' } }) }),
      tool('badLimit', { callsAtOnce: '1.5' }),
      tool('fromEnv', { toolName: '${NAME}', timeout: '${TIMEOUT}', inputSchema: '${SCHEMA}' }),
      resource('badUri', 'books/{genre}'),
      resource('sameA', 'db://{a}'),
      resource('sameB', 'DB://{b}'),
      { id: 'route', type: 'http in', url: '/Orders/', method: 'get' },
      { id: 'noServer', type: 'mcp-notify', kind: 'resource' },
      { id: 'nestedForm', type: 'mcp-ask', kind: 'form', schema: schema({ address: { type: 'object' } }) },
    ];
    const servers = [
      SERVER,
      { ...SERVER, id: 'routePath', path: '/orders' },
      { ...SERVER, id: 'adminPath', path: '/flows' },
      { ...SERVER, id: 'oauth', path: '/b', auth: 'oauth' },
    ];
    const { editor, page } = await open([TAB, ...servers, ...rows(...nodes.map((node) => [node]))]);
    const expected = {
      badName: /such as "grosse_prufen"/,
      twinA: /already has a "twin"/,
      twinB: /already has a "twin"/,
      badSchema: /Correct the schema: \/properties\/a\/type/,
      badLimit: /At once: Enter a whole number/,
      badUri: /must start with a scheme/,
      sameA: /answers the same URIs/,
      sameB: /answers the same URIs/,
      noServer: /Choose the server/,
      nestedForm: /cannot show "address"/,
      routePath: /an http in node has this path/,
      adminPath: /editor uses this path/,
      oauth: /Public URL: Enter a full address[^]*Issuer: Enter a full address/,
    };
    await eventually(async () => {
      const problems = await editor.problems();
      assert.deepEqual(Object.keys(problems).sort(), Object.keys(expected).sort());
      for (const [id, pattern] of Object.entries(expected)) assert.match(problems[id], pattern);
    });

    await editor.edit('twinB');
    await editor.dialog.getByText('already has a "twin"').waitFor();
    await page.fill('#node-input-toolName', 'single');
    await editor.done();
    await eventually(async () => assert.equal((await editor.problems()).twinA, undefined));
  });

  it('hint at a missing response, having followed links and subflows', async () => {
    const port = (id) => ({ x: 50, y: 50, wires: [{ id, port: 0 }] });
    const subflow = [
      {
        id: 'sub',
        type: 'subflow',
        name: 'Sub',
        in: [port('inner')],
        out: [port('inner'), { x: 50, y: 90, wires: [] }],
      },
      code('inner', 'return msg;', { z: 'sub', x: 150, y: 50, wires: [[]] }),
    ];
    const nodes = rows(
      [tool('linked'), { id: 'linkOut', type: 'link out', mode: 'link', links: ['linkIn'] }],
      [{ id: 'linkIn', type: 'link in', links: ['linkOut'] }, response('out')],
      [tool('throughSubflow'), { id: 'first', type: 'subflow:sub', wires: [['out'], []] }],
      [tool('loop'), code('again', 'return null;', { wires: [['again']] })],
      [tool('disabledEnd'), response('off', { d: true })],
      [tool('unportable', { inputSchema: schema({ a: { type: 'array' } }), wires: [['out']] })],
    );
    const { editor } = await open([TAB, SERVER, ...subflow, ...nodes]);
    await eventually(async () =>
      assert.deepEqual(await editor.hinted(), ['disabledEnd', 'loop', 'unportable']),
    );
    assert.deepEqual(await editor.problems(), {});
    await editor.edit('unportable');
    await editor.dialog.getByText('VS Code rejects a list without "items"').waitFor();
  });
});
