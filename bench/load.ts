/** A lean HTTP client, so that on a small machine the load generator is not what gets measured. */
import { once } from 'node:events';
import { connect } from 'node:net';
import { TOKEN } from '../scripts/lib/flows';
import type { NodeRed } from '../scripts/lib/node-red';

export const GENERATIONS = ['2025', '2026'] as const;
export type Generation = (typeof GENERATIONS)[number];

const CONNECTIONS = 16;
const BASE_HEADERS = {
  'Content-Type': 'application/json',
  Accept: 'application/json, text/event-stream',
  Authorization: `Bearer ${TOKEN}`,
};

export interface Params {
  name?: string;
  uri?: string;
  _meta?: object;
  [other: string]: unknown;
}

export interface Prepared {
  headers: Record<string, string>;
  body: string;
}

/** A request as a client of that generation sends it. */
export function prepare(generation: Generation, method: string, params: Params, session?: string): Prepared {
  const message = (sent: object): string => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: sent });
  if (generation === '2025') {
    const own = { 'MCP-Protocol-Version': '2025-11-25', ...(session && { 'Mcp-Session-Id': session }) };
    return { headers: { ...BASE_HEADERS, ...own }, body: message(params) };
  }
  const subject = params.name ?? params.uri;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'bench', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': {},
    ...params._meta,
  };
  const own = {
    'MCP-Protocol-Version': '2026-07-28',
    'Mcp-Method': method,
    ...(subject && { 'Mcp-Name': subject }),
  };
  return { headers: { ...BASE_HEADERS, ...own }, body: message({ ...params, _meta }) };
}

export const HANDSHAKE = prepare('2025', 'initialize', {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'bench', version: '1' },
});

/** The session id, if the server gives one. */
export async function shakeHands({ url }: NodeRed): Promise<string | undefined> {
  const response = await fetch(`${url}/mcp`, { method: 'POST', ...HANDSHAKE });
  await response.text();
  return response.headers.get('mcp-session-id') ?? undefined;
}

export function toBytes({ headers, body }: Prepared): Buffer {
  const all = Object.entries({ Host: 'localhost', ...headers, 'Content-Length': Buffer.byteLength(body) });
  return Buffer.from(
    `POST /mcp HTTP/1.1\r\n${all.map(([name, value]) => `${name}: ${value}\r\n`).join('')}\r\n${body}`,
  );
}

/** Sends the request over one connection, again and again while `onAnswer` returns true. */
export async function converse(
  port: number,
  request: Buffer,
  onAnswer: (chunks: Buffer[]) => boolean,
): Promise<void> {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true });
  let chunks: Buffer[] = [];
  let missing: number | undefined;
  socket.on('data', (chunk: Buffer) => {
    if (chunks.push(chunk) === 1) {
      const headEnd = chunk.indexOf('\r\n\r\n') + 4;
      const length = /content-length: (\d+)/i.exec(chunk.toString('latin1', 0, headEnd))?.[1];
      missing = length === undefined ? undefined : headEnd + Number(length);
    }
    const tail = (): string =>
      Buffer.concat(chunks.slice(-2).map((last) => last.subarray(-7))).toString('latin1');
    if (missing === undefined ? !tail().endsWith('\r\n0\r\n\r\n') : (missing -= chunk.length) > 0) return;
    const answer = chunks;
    chunks = [];
    if (onAnswer(answer)) socket.write(request);
    else socket.end();
  });
  socket.write(request);
  await once(socket, 'close');
}

export function assertHolds(answer: Buffer, expected: string[]): void {
  if (!expected.every((text) => answer.includes(text))) {
    throw new Error(`Expected ${expected.join(' and ')} in: ${answer.toString('utf8', 0, 1000)}`);
  }
}

/** Answers a second, each of them checked. */
export async function rateOf(
  { port }: NodeRed,
  request: Buffer,
  expected: string[],
  ms: number,
): Promise<number> {
  const started = performance.now();
  let count = 0;
  const onAnswer = (chunks: Buffer[]): boolean => {
    assertHolds(Buffer.concat(chunks), expected);
    count++;
    return performance.now() - started < ms;
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => converse(port, request, onAnswer)));
  return (count / (performance.now() - started)) * 1000;
}

/** The milliseconds until the last byte of one answer, and that answer. */
export async function timeOne({ port }: NodeRed, request: Buffer): Promise<{ ms: number; answer: Buffer }> {
  const started = performance.now();
  let [ms, answer] = [0, Buffer.alloc(0)];
  await converse(port, request, (chunks) => {
    ms = performance.now() - started;
    answer = Buffer.concat(chunks);
    return false;
  });
  return { ms, answer };
}
