import assert from 'node:assert/strict';
import { GENERATIONS } from './clients';
import { post, rpc } from './http';

const REQUESTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'a', version: '1' } },
  'server/discover': {},
  ping: {},
  'tools/list': {},
  'tools/call': { name: 'open' },
  'resources/list': {},
  'resources/templates/list': {},
  'resources/read': { uri: 'plant://open' },
  'resources/subscribe': { uri: 'plant://open' },
  'resources/unsubscribe': { uri: 'plant://open' },
  'subscriptions/listen': { notifications: { toolsListChanged: true } },
  'prompts/list': {},
  'prompts/get': { name: 'open' },
  'completion/complete': { ref: { type: 'ref/prompt', name: 'open' }, argument: { name: 'a', value: '' } },
  'logging/setLevel': { level: 'debug' },
};

/** Tries every method, in both generations, and the requests that are no method. */
export async function assertShutOut(url, headers) {
  for (const generation of GENERATIONS) {
    for (const [method, params] of Object.entries(REQUESTS)) {
      const answer = await rpc(url, method, params, { generation, headers });
      assert.deepEqual([answer.status, answer.result], [401, undefined], `${generation} ${method}`);
      assert.match(answer.headers.get('www-authenticate'), /^Bearer /);
    }
  }
  const others = await Promise.all([
    fetch(url, { headers: { ...headers, Accept: 'text/event-stream' } }),
    fetch(url, { headers, method: 'DELETE' }),
    post(url, { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } }, headers),
    post(url, { jsonrpc: '2.0', id: 1, result: {} }, headers),
  ]);
  assert.deepEqual(
    others.map(({ status }) => status),
    [401, 401, 401, 401],
  );
}
