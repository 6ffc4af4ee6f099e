import assert from 'node:assert/strict';
import { branch, chain, delay, flows, func, node, response, tool } from '../../scripts/lib/flows';
import { textOf } from '../support/clients';
import { assertFails, sleep, useNodeRed } from '../support/harness';
import { rpc } from '../support/http';

const MIXED = /mixed the messages of several calls/;
const manualJoin = (settings) => node('join', { mode: 'custom', build: 'array', count: '2', ...settings });
const ownParts = () =>
  node('change', { rules: [{ t: 'set', p: 'parts', to: '{"id": mcp.id, "count": 2}', tot: 'jsonata' }] });
const pass = () => func('return msg');

/** A quick branch, which throws for `n` = 0, and a slow one meet in a Join. */
function twoBranches(name, { first = pass(), slow = pass(), ...settings } = {}) {
  const merge = manualJoin(settings);
  return [
    ...chain(tool(name), first),
    ...branch(
      first,
      chain(func('if (msg.payload.n === 0) throw new Error("zero"); return msg'), merge, response()),
    ),
    ...branch(first, chain(delay(100), slow, merge)),
  ];
}

function batchedToTheSide(name) {
  const entry = tool(name);
  return [
    entry,
    ...branch(entry, chain(manualJoin(), node('debug', { active: false }))),
    ...branch(entry, chain(delay(30), response())),
  ];
}

describe('a Join in manual mode', () => {
  const BLIND = {
    plain: {},
    without_mcp: { slow: func('return { payload: msg.payload }') },
    with_parts_and_a_count: { first: ownParts(), useparts: true },
  };
  const host = useNodeRed({
    flows: flows(
      Object.entries(BLIND).map(([name, settings]) => twoBranches(name, settings)),
      twoBranches('by_parts', { first: ownParts(), useparts: true, count: '' }),
      batchedToTheSide('batched'),
    ),
  });
  const call = async (name, n) => (await rpc(host.mcp, 'tools/call', { name, arguments: { n } })).result;
  const pairOf = (n) => JSON.stringify([{ n }, { n }]);

  for (const name of Object.keys(BLIND)) {
    it(`fails the calls that it mixes, also with what an ended call left in it: ${name}`, async () => {
      for (const n of [1, 2]) assert.equal(textOf(await call(name, n)), pairOf(n));
      for (const result of await Promise.all([call(name, 3), call(name, 4)])) assertFails(result, MIXED);
      await sleep(200);

      await assert.rejects(
        rpc(host.mcp, 'tools/call', { name, arguments: { n: 0 } }, { signal: AbortSignal.timeout(50) }),
      );
      for (const n of [5, 6, 7]) {
        await sleep(200);
        assertFails(await call(name, n), MIXED);
      }
    });
  }

  it('keeps calls apart by their own msg.parts, also after one has failed', async () => {
    await assert.rejects(
      rpc(
        host.mcp,
        'tools/call',
        { name: 'by_parts', arguments: { n: 0 } },
        { signal: AbortSignal.timeout(50) },
      ),
    );
    const numbers = [1, 2, 3, 4, 5];
    const results = await Promise.all(numbers.map((n) => call('by_parts', n)));
    assert.deepEqual(results.map(textOf), numbers.map(pairOf));
  });

  it('may gather many calls in a branch that answers none', async () => {
    for (const n of [1, 2, 3, 4]) assert.deepEqual((await call('batched', n)).structuredContent, { n });
  });
});
