import assert from 'node:assert/strict';
import {
  branch,
  chain,
  flows,
  func,
  node,
  prompt,
  resource,
  response,
  schema,
  server,
  tool,
} from '../../scripts/lib/flows';
import { assertFails, inBoth, useNodeRed } from '../support/harness';

/** The shapes that FlowFuse's exports have: no credentials, empty titles, and groups with a Catch node each. */
function exported() {
  const named = { name: '', title: '' };
  const [junction, answer] = [node('junction'), response({ name: '' })];
  const lookUp = func(
    'if (msg.payload.line !== "A") throw new Error("No such line"); return { payload: { parts: 412 } }',
  );
  const entry = tool('count_parts', { ...named, inputSchema: schema({ line: { type: 'string' } }) });
  const catcher = node('catch', { scope: 'group', uncaught: false });
  branch(catcher, [junction]);
  const members = [...chain(entry, lookUp, junction, answer), catcher].map((member) => ({
    ...member,
    g: 'group',
  }));
  return flows(
    server({ credentials: undefined }),
    {
      id: 'modules',
      type: 'global-config',
      env: [],
      modules: { '@flowfuse-nodes/nr-mcp-server-nodes': '0.1.1' },
    },
    { id: 'group', type: 'group', z: 'tab', nodes: members.map(({ id }) => id) },
    members,
    chain(tool('ping', named), func('return { payload: "pong" }'), response()),
    chain(
      resource('shift-plan', 'plant://shifts/{day}', { ...named, mimeType: 'application/json' }),
      response(),
    ),
    prompt('hand-over', {
      ...named,
      template: 'Hand over {{ line }}',
      arguments: schema({ line: { type: 'string' } }),
    }),
  );
}

describe("a flow with only FlowFuse's properties", () => {
  const host = useNodeRed({ flows: exported() });
  const connect = async (generation) =>
    host.connect(generation, { token: (await host.admin('/server/access')).token });

  inBoth('serves its tools, resource and prompt', async (generation) => {
    const client = await connect(generation);
    assert.equal(await client.text('ping'), 'pong');
    assert.deepEqual((await client.call('count_parts', { line: 'A' })).structuredContent, { parts: 412 });
    assert.equal((await client.read('plant://shifts/monday')).text, '{"day":"monday"}');
    const { messages } = await client.sdk.getPrompt({ name: 'hand-over', arguments: { line: 'B' } });
    assert.equal(messages[0].content.text, 'Hand over B');
  });

  inBoth("fails a call through its group's Catch node", async (generation) => {
    assertFails(await (await connect(generation)).call('count_parts', { line: 'Z' }), /No such line$/);
  });

  it('publishes no empty title', async () => {
    const { tools } = await (await connect('2026')).sdk.listTools();
    assert.deepEqual(
      tools.map(({ title }) => title),
      [undefined, undefined],
    );
  });
});
