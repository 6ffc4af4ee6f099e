import { chain, delay, flows, func, node, response, tool } from '../scripts/lib/flows';
import type { NodeRed } from '../scripts/lib/node-red';
import { setPayload, startContender, type Contender } from './contenders';
import { assertHolds, prepare, timeOne, toBytes } from './load';
import { alternate, median, printTable, ratio } from './rounds';

const LAPS = 5000;
const OPEN_CALLS = 100;

/** Ten nodes in a ring, which a message circles before it answers with the time that it took. */
function ring(): ReturnType<typeof chain> {
  const lap = func(
    `if (++msg.lap < ${LAPS}) return msg; msg.payload = { ms: Date.now() - msg.since }; return [null, msg]`,
    { outputs: 2 },
  );
  const steps = Array.from({ length: 9 }, () => setPayload('lap'));
  const answer = node('http response');
  const nodes = chain(
    node('http in', { url: '/ring', method: 'get' }),
    func('msg.lap = 0; msg.since = Date.now(); return msg'),
    ...steps,
    lap,
  );
  lap.wires = [steps.slice(0, 1).map(({ id }) => id), [answer.id]];
  return [...nodes, answer];
}

async function lapTime({ url }: NodeRed): Promise<number> {
  return ((await (await fetch(`${url}/ring`)).json()) as { ms: number }).ms;
}

/** Processes differ a little from each other, so each round has new ones. */
async function timeRing(contender: Contender): Promise<number> {
  const waiting = contender === 'ours' ? chain(tool('wait'), delay(50_000), response()) : [];
  const nodeRed = await startContender(contender, flows(ring(), waiting));
  // Open calls are what makes the hook look at every message.
  const calls = Array.from({ length: waiting.length > 0 ? OPEN_CALLS : 0 }, () =>
    fetch(`${nodeRed.url}/mcp`, { method: 'POST', ...prepare('2026', 'tools/call', { name: 'wait' }) }).catch(
      () => {},
    ),
  );
  const { times } = await alternate(11, { times: () => lapTime(nodeRed) });
  await nodeRed.stop();
  await Promise.all(calls);
  return median(times.slice(2));
}

async function timeStart(contender: Contender): Promise<number> {
  const started = performance.now();
  const nodeRed = await startContender(contender, flows());
  const ms = performance.now() - started;
  await nodeRed.stop();
  return ms;
}

export async function benchBystanders(): Promise<void> {
  const rings = await alternate(9, { without: () => timeRing('plain'), beside: () => timeRing('ours') });
  const starts = await alternate(21, { without: () => timeStart('plain'), beside: () => timeStart('ours') });
  const [without, beside] = [median(starts.without), median(starts.beside)];
  printTable(
    'What others pay',
    ['Work', 'Without the package', 'With it', 'Difference'],
    [
      [
        `${LAPS.toLocaleString('en')} laps of a 10-node flow beside ${OPEN_CALLS} open calls, ms`,
        median(rings.without),
        median(rings.beside),
        ratio(rings.beside, rings.without),
      ],
      ["Node-RED's start with no MCP node, ms", without, beside, `${Math.round(beside - without)} ms`],
    ],
  );
}

export async function benchFailures(): Promise<void> {
  const nodeRed = await startContender(
    'ours',
    flows(chain(tool('fail'), func('throw new Error("boom")'), response())),
  );
  const { calls } = await alternate(51, {
    calls: () => timeOne(nodeRed, toBytes(prepare('2026', 'tools/call', { name: 'fail' }))),
  });
  await nodeRed.stop();
  for (const { answer } of calls) assertHolds(answer, ['boom']);
  const times = calls.slice(1).map(({ ms }) => ms);
  printTable(
    'A flow that throws',
    ['Work', 'Median', 'Slowest of 50'],
    [['until the caller has the error, ms', median(times), Math.max(...times)]],
  );
}
