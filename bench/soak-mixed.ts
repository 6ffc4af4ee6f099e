import { setTimeout as sleep } from 'node:timers/promises';
import { answering, chain, delay, func, resource, response, type SavedNode } from '../scripts/lib/flows';
import type { NodeRed } from '../scripts/lib/node-red';
import { memoryOf, setPayload, textTool, withProbe } from './contenders';
import { prepare, shakeHands } from './load';
import { ask, inParallel, megabytes, type Finding } from './soak-client';

const CALLS = 500_000;
const STAGES = 5;
const DEPLOY_EVERY_MS = 3000;
const MAX_GROWTH_BYTES = 5e6;

export const MIXED_NODES = [
  ...chain(textTool('echo'), setPayload('payload.text'), response()),
  ...chain(
    textTool('slow'),
    delay(15, { id: 'edited' }),
    func('return { payload: msg.payload.text }'),
    response(),
  ),
  ...answering(textTool('throws'), 'throw new Error(msg.payload.text)'),
  ...chain(textTool('hangs', { timeout: 0.1 }), func('')),
  ...chain(resource('item', 'soak://items/{text}'), setPayload('payload.text'), response()),
];

const SHARES = { echo: 24, read: 16, slow: 8, throws: 2, hangs: 1, refused: 1, leaves: 1 };
const KINDS = Object.entries(SHARES).flatMap(([kind, share]) => Array.from({ length: share }, () => kind));

export async function mixedCalls(nodeRed: NodeRed, flows: SavedNode[]): Promise<Finding> {
  const session = await shakeHands(nodeRed);
  const tally = { right: 0, stopped: 0, left: 0, lost: 0, wrong: 0 };

  async function call(index: number): Promise<keyof typeof tally> {
    const [kind, text, generation] = [
      KINDS[index % KINDS.length] ?? '',
      `mark${index}z`,
      index % 2 ? '2025' : '2026',
    ] as const;
    const name = { refused: 'echo', leaves: 'hangs' }[kind] ?? kind;
    const request =
      kind === 'read'
        ? prepare(generation, 'resources/read', { uri: `soak://items/${text}` }, session)
        : prepare(generation, 'tools/call', { name, arguments: kind === 'refused' ? {} : { text } }, session);
    const answer = await ask(nodeRed, request, kind === 'leaves' ? 20 : undefined).catch(() => undefined);
    if (answer === undefined) return kind === 'leaves' ? 'left' : 'lost';
    if ((answer.match(/mark\d+z/g) ?? []).some((mark) => mark !== text)) return 'wrong';
    if (
      answer.includes(
        name === 'hangs' ? 'timed out' : kind === 'refused' ? 'text is required' : `"text":"${text}"`,
      )
    )
      return 'right';
    return /stopped|redeployed/.test(answer) ? 'stopped' : 'lost';
  }

  let [deploys, isDone] = [0, false];
  const deploying = (async (): Promise<void> => {
    for (await sleep(DEPLOY_EVERY_MS); !isDone; await sleep(DEPLOY_EVERY_MS)) {
      const edited = flows.map((item) =>
        item.id === 'edited' ? { ...item, name: `${deploys}` } : { ...item, credentials: undefined },
      );
      await nodeRed.deploy(withProbe(edited), (['full', 'flows', 'nodes'] as const)[deploys++ % 3]);
    }
  })();
  const heaps: number[] = [];
  for (let stage = 0; stage < STAGES; stage++) {
    await inParallel(
      CALLS / STAGES,
      64,
      async (index) => tally[await call((stage * CALLS) / STAGES + index)]++,
    );
    // The probe is a flow too, and a deploy may take it away for a moment.
    heaps.push((await memoryOf(nodeRed).catch(() => sleep(500).then(() => memoryOf(nodeRed)))).heapUsed);
  }
  isDone = true;
  await deploying;

  const { right, stopped, left, lost, wrong } = tally;
  return {
    title: `${CALLS.toLocaleString('en')} mixed calls with errors, timeouts, disconnects and ${deploys} deploys`,
    found: `${right} answered as expected, ${stopped} told of a deploy, ${left} hung up, ${lost} lost, ${wrong} misdelivered; heap after each fifth: ${heaps.map(megabytes).join(', ')}`,
    isGood: lost + wrong === 0 && (heaps.at(-1) ?? 0) - (heaps[0] ?? 0) < MAX_GROWTH_BYTES,
  };
}
