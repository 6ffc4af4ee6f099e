import assert from 'node:assert/strict';
import { once } from 'node:events';
import { promisify } from 'node:util';
import helper from 'node-red-node-test-helper';
import register from '../../dist/nodes/index.js';
import { branch, chain, flows, node, prompt, resource, response, tool } from '../../scripts/lib/flows';
import { eventually } from '../support/harness';

helper.init(require.resolve('node-red'));

/** Loads a flow, and returns its running nodes by id. */
async function load(...parts) {
  const nodes = flows(...parts).map(({ credentials: _, ...saved }) => saved);
  await promisify((done) => helper.load(register.default ?? register, nodes, done))();
  return (id) => helper.getNode(id);
}

const received = (sink) => new Promise((resolve) => sink.on('input', resolve));
const statusOf = (running) =>
  running.status.getCalls().findLast((call) => call.thisValue === running)?.args[0];

describe('the nodes', () => {
  afterEach(() => helper.unload());

  it("start from FlowFuse's properties alone", async () => {
    const get = await load(
      tool('get-weather', { id: 'tool', name: '', title: '', inputSchema: '{}' }),
      resource('app-config', 'file://config.json', {
        id: 'resource',
        title: '',
        mimeType: 'application/json',
      }),
      prompt('plan-trip', { id: 'prompt', title: '', template: 'Go to {{ place }}', arguments: '{}' }),
      node('mcp-events', { id: 'events', server: 'server' }),
    );
    await eventually(() => {
      assert.deepEqual(
        ['tool', 'resource', 'prompt', 'events'].map((id) => statusOf(get(id))?.text),
        ['ready', 'ready', 'ready', 'listening'],
      );
    });
  });

  it('mcp-response warns of a message that belongs to no call, and shows it', async () => {
    const running = (await load(response({ id: 'response' })))('response');
    const warned = once(running, 'call:warn');
    running.receive({ payload: 'hello' });
    assert.match((await warned)[0].args[0], /unknown reply/);
    await eventually(() => assert.equal(statusOf(running).text, 'unknown reply'));
  });

  it('mcp-notify passes its message on, even when it cannot notify', async () => {
    const get = await load(
      chain(
        node('mcp-notify', { id: 'notify', kind: 'resource', server: 'server' }),
        node('helper', { id: 'sink' }),
      ),
    );
    await eventually(() => assert.ok(statusOf(get('notify'))));
    const [passed, warned] = [received(get('sink')), once(get('notify'), 'call:warn')];
    get('notify').receive({ topic: 'no://such', payload: 1 });
    assert.equal((await passed).payload, 1);
    assert.match((await warned)[0].args[0], /no resource has the URI "no:\/\/such"/);
  });

  it('mcp-ask never takes the lack of a caller for a yes', async () => {
    const ask = node('mcp-ask', { id: 'ask' });
    const get = await load(
      ask,
      branch(ask, [node('helper', { id: 'yes' })], 0),
      branch(ask, [node('helper', { id: 'no' })], 1),
    );
    const left = Promise.race(['yes', 'no'].map(async (id) => [id, (await received(get(id))).ask]));
    get('ask').receive({ payload: 'on' });
    assert.deepEqual(await left, ['no', { action: 'cancel', payload: 'on' }]);
  });

  it('a node with a bad property is red, and reports each message as an error', async () => {
    const running = (await load(response({ id: 'response', format: 'xml' })))('response');
    assert.equal(statusOf(running).fill, 'red');
    running.receive({});
    await eventually(() =>
      assert.match(
        String(running.error.lastCall.args[0]),
        /^Error: The property format must be one of auto, raw/,
      ),
    );
  });
});
