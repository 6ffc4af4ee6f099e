/** Requests by hand, for what an official client would never send or would hide. */
import { TOKEN } from '../../scripts/lib/flows';

export const AUTHORIZED = { Authorization: `Bearer ${TOKEN}` };

export function post(url, body, headers = AUTHORIZED, init = {}) {
  return fetch(url, {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      ...headers,
    },
    body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    ...init,
  });
}

/** Sends one request as a generation would, and returns the response unread. */
export function send(
  url,
  method,
  params = {},
  { generation = '2025', headers = AUTHORIZED, capabilities = {}, signal } = {},
) {
  if (generation === '2025') return post(url, { jsonrpc: '2.0', id: 1, method, params }, headers, { signal });
  const subject = params.name ?? params.uri;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params._meta,
  };
  const own = {
    'MCP-Protocol-Version': '2026-07-28',
    'Mcp-Method': method,
    ...(subject && {
      'Mcp-Name': /^[!-~]+$/.test(subject)
        ? subject
        : `=?base64?${Buffer.from(subject).toString('base64')}?=`,
    }),
  };
  return post(
    url,
    { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } },
    { ...own, ...headers },
    { signal },
  );
}

/** The JSON-RPC answer, with the response's `status` and `headers`. */
export async function rpc(url, method, params, options) {
  const response = await send(url, method, params, options);
  const text = await response.text();
  const json = text.startsWith('event:') ? text.trimEnd().split('data: ').at(-1) : text;
  return { ...JSON.parse(json), status: response.status, headers: response.headers };
}

/** Shakes hands as a 2025 client, and returns the headers for its further requests. */
export async function sessionHeaders(url, headers = AUTHORIZED, capabilities = {}) {
  const params = {
    protocolVersion: '2025-11-25',
    capabilities,
    clientInfo: { name: 'by-hand', version: '1' },
  };
  const answer = await rpc(url, 'initialize', params, { headers });
  return { ...headers, 'Mcp-Session-Id': answer.headers.get('mcp-session-id') };
}

/** The messages of an event stream, as they come. */
export async function* eventsOf(response) {
  let pending = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (pending + text).split('\n\n');
    pending = frames.pop();
    for (const frame of frames)
      if (frame.includes('data: ')) yield JSON.parse(frame.slice(frame.indexOf('data: ') + 6));
  }
}
