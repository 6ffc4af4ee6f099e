/** `npm run soak`: bounded load on loopback. It fails if a call is lost or misdelivered, or if memory grows. */
import { answering, chain, flows, func, node, resource, response, schema, tool } from '../scripts/lib/flows';
import { startContender } from './contenders';
import { abandonedHandshakes, largeUploads, manySubscribers, manyWaiting } from './soak-crowds';
import { MIXED_NODES, mixedCalls } from './soak-mixed';
import { printTable } from './rounds';

const FLOWS = flows(
  MIXED_NODES,
  chain(
    tool('park'),
    func('global.set("parked", global.get("parked") ?? []); global.get("parked").push(msg)'),
  ),
  answering(tool('parked'), 'msg.payload = global.get("parked")?.length ?? 0'),
  chain(
    tool('release'),
    func('return [[...global.get("parked").splice(0), msg].map(({ mcp, payload }) => ({ mcp, payload }))]'),
    func('msg._msgid = msg.mcp.id; return msg'),
    response(),
  ),
  answering(resource('level', 'tank://level')),
  chain(
    tool('touch'),
    node('mcp-notify', { kind: 'resource', server: 'server', uri: 'tank://level' }),
    response(),
  ),
  answering(
    tool('upload', { inputSchema: schema({ file: { format: 'file' } }) }),
    'await new Promise((go) => setTimeout(go, 300)); msg.payload = msg.payload.file.size',
  ),
);

async function main(): Promise<void> {
  const rows = [];
  for (const trial of [mixedCalls, manyWaiting, manySubscribers, abandonedHandshakes, largeUploads]) {
    const nodeRed = await startContender('ours', FLOWS, ['--expose-gc']);
    const { title, found, isGood } = await trial(nodeRed, FLOWS);
    await nodeRed.stop();
    rows.push([title, found, isGood ? 'ok' : 'FAILED']);
    if (!isGood) process.exitCode = 1;
  }
  printTable('Soak', ['Load', 'Found', 'Verdict'], rows);
}

void main();
