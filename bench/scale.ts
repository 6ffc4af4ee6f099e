import { chain, flows, resource, response, type SavedNode } from '../scripts/lib/flows';
import type { NodeRed } from '../scripts/lib/node-red';
import { setPayload, startContender, textTool } from './contenders';
import { prepare, rateOf, toBytes, type Params } from './load';
import { alternate, median, printTable, ratio } from './rounds';

/** Each tool has a schema of its own, and `edition` changes them all, so that no deploy finds work done. */
function catalogOf(count: number, edition = 0): SavedNode[] {
  const tail = chain(setPayload('payload.text'), response());
  const entries = Array.from({ length: count }, (_, at) => [
    textTool(`tool_${at}`, { inputSchema: textTool(`${at}.${edition}`).inputSchema }),
    resource(`template_${at}`, at % 2 ? `bench://kind${at}/{text}` : `bench://items/{text}/part${at}`),
  ]).flat();
  return flows(
    entries.map((entry) => ({ ...entry, wires: [tail.slice(0, 1).map(({ id }) => id)] })),
    tail,
  );
}

export async function benchScale(): Promise<void> {
  const [few, many] = [
    await startContender('ours', catalogOf(10)),
    await startContender('ours', catalogOf(1000)),
  ];
  const work: [string, string, Params][] = [
    ['tool call', 'tools/call', { name: 'tool_8', arguments: { text: 'fox' } }],
    ['template read', 'resources/read', { uri: 'bench://items/fox/part8' }],
  ];
  const rows = [];
  for (const [title, method, params] of work) {
    const rate = (nodeRed: NodeRed, ms: number): Promise<number> =>
      rateOf(nodeRed, toBytes(prepare('2026', method, params)), ['"text":"fox"'], ms);
    for (const nodeRed of [few, many]) await rate(nodeRed, 3000);
    const rates = await alternate(7, { few: () => rate(few, 800), many: () => rate(many, 800) });
    rows.push([`${title}, a second`, median(rates.few), median(rates.many), ratio(rates.few, rates.many)]);
  }
  let edition = 0;
  const deploy = async (nodeRed: NodeRed, count: number): Promise<number> => {
    const nodes = catalogOf(count, ++edition);
    const started = performance.now();
    await nodeRed.deploy(nodes);
    return performance.now() - started;
  };
  const deploys = await alternate(5, { few: () => deploy(few, 10), many: () => deploy(many, 1000) });
  rows.push(['full deploy, ms', median(deploys.few), median(deploys.many), '']);
  await Promise.all([few.stop(), many.stop()]);
  printTable('Many tools and templates', ['Work', '10 of each', '1,000 of each', 'Time'], rows);
}
