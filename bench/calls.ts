import { chain, flows, node, prompt, resource, response } from '../scripts/lib/flows';
import type { NodeRed } from '../scripts/lib/node-red';
import { setPayload, startContender, textTool } from './contenders';
import { GENERATIONS, prepare, rateOf, shakeHands, toBytes, type Params } from './load';
import { alternate, median, printTable, ratio } from './rounds';

const ROUNDS = 9;
const ROUND_MS = 800;
const WARM_UP_MS = 4000;
const TEXT = 'the quick brown fox';

const WORK: [title: string, method: string, params: Params, expected: string[]][] = [
  ['tool call', 'tools/call', { name: 'tool_7', arguments: { text: TEXT } }, [TEXT]],
  ['resource read', 'resources/read', { uri: 'bench://static' }, [TEXT]],
  ['template read', 'resources/read', { uri: 'bench://items/fox' }, ['"text":"fox"']],
  ['prompt', 'prompts/get', { name: 'prompt', arguments: { text: TEXT } }, [TEXT]],
  ['`tools/list`', 'tools/list', {}, ['tool_18']],
  ['refused call', 'tools/call', { name: 'tool_7', arguments: { count: 1 } }, ['"isError":true']],
  [
    'call with progress',
    'tools/call',
    { name: 'job', arguments: { text: TEXT }, _meta: { progressToken: 1 } },
    ['notifications/progress', '"result"'],
  ],
];

export const TWENTY_TOOLS = flows(
  Array.from({ length: 19 }, (_, at) =>
    chain(textTool(`tool_${at}`), setPayload('payload.text'), response()),
  ),
  chain(textTool('job'), setPayload('1', 'num'), node('mcp-notify'), response()),
  chain(resource('static', 'bench://static'), setPayload(TEXT, 'str'), response()),
  chain(resource('items', 'bench://items/{text}'), setPayload('payload.text'), response()),
  chain(prompt('prompt', { arguments: textTool('').inputSchema }), setPayload('payload.text'), response()),
);

const PLAIN_HTTP = flows(
  chain(
    node('http in', { url: '/mcp', method: 'post' }),
    setPayload('payload.params.arguments.text'),
    node('http response'),
  ),
);

export async function benchCalls(): Promise<void> {
  const [ours, stock] = [
    await startContender('ours', TWENTY_TOOLS),
    await startContender('stock', TWENTY_TOOLS),
  ];
  const plain = await startContender('plain', PLAIN_HTTP);
  const rows = [];
  for (const [title, method, params, expected] of WORK) {
    for (const generation of GENERATIONS) {
      const warmedUp = async (nodeRed: NodeRed): Promise<() => Promise<number>> => {
        const request = toBytes(
          prepare(generation, method, params, nodeRed === ours ? await shakeHands(ours) : undefined),
        );
        await rateOf(nodeRed, request, expected, WARM_UP_MS);
        return () => rateOf(nodeRed, request, expected, ROUND_MS);
      };
      const hasPlain = title === 'tool call';
      const rates = await alternate(ROUNDS, {
        ours: await warmedUp(ours),
        stock: await warmedUp(stock),
        plain: hasPlain ? await warmedUp(plain) : async () => 0,
      });
      rows.push([
        title,
        generation,
        median(rates.ours),
        median(rates.stock),
        ratio(rates.ours, rates.stock),
        hasPlain ? ratio(rates.plain, rates.stock) : '',
      ]);
    }
  }
  await Promise.all([ours, stock, plain].map((nodeRed) => nodeRed.stop()));
  printTable(
    'Answers a second',
    ['Work', 'Generation', 'This package', 'Stock SDK', 'Ratio', 'Plain `http in`'],
    rows,
  );
}
