import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as Client2025 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as Transport2025 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as schemas2025 from '@modelcontextprotocol/sdk/types.js';
import { TOKEN } from '../../scripts/lib/flows';

export const GENERATIONS = ['2025', '2026'];
const INFO = { name: 'test-client', version: '1.2.3' };
const REQUESTS = {
  elicit: ['elicitation/create', schemas2025.ElicitRequestSchema, { elicitation: { form: {}, url: {} } }],
  sample: ['sampling/createMessage', schemas2025.CreateMessageRequestSchema, { sampling: {} }],
  roots: ['roots/list', schemas2025.ListRootsRequestSchema, { roots: {} }],
};

const open = new Set<{ close(): Promise<void> }>();

export async function closeClients() {
  await Promise.all([...open].map((client) => client.close()));
  open.clear();
}

/**
 * An official client of either generation, behind one face. `elicit`, `sample` and `roots` answer the server's
 * questions; `heard` collects its notifications.
 */
export async function connect(generation, url, { token = TOKEN, headers = {}, ...answers } = {}) {
  const isModern = generation === '2026';
  const capabilities = Object.assign({}, ...Object.keys(answers).map((name) => REQUESTS[name][2]));
  const sdk = isModern
    ? new Client(INFO, { capabilities, versionNegotiation: { mode: { pin: '2026-07-28' } } })
    : new Client2025(INFO, { capabilities });
  for (const [name, answer] of Object.entries(answers)) {
    sdk.setRequestHandler(REQUESTS[name][isModern ? 0 : 1], (request) => answer(request.params));
  }
  const heard = [];
  sdk.fallbackNotificationHandler = async (notification) => void heard.push(notification);

  let onStream;
  const streamIsOpen = new Promise((resolve) => (onStream = resolve));
  const transport = new (isModern ? StreamableHTTPClientTransport : Transport2025)(new URL(url), {
    requestInit: { headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers } },
    fetch: (input, init) => fetch(input, init).finally(() => init?.method === 'GET' && onStream()),
  });
  await sdk.connect(transport);
  open.add(sdk);

  const call = (name, args, options, _meta) => {
    const params = { name, arguments: args, _meta };
    return isModern ? sdk.callTool(params, options) : sdk.callTool(params, undefined, options);
  };
  return {
    sdk,
    heard,
    call,
    text: async (name, args) => textOf(await call(name, args)),
    read: async (uri) => (await sdk.readResource({ uri })).contents[0],
    methodsHeard: () => heard.map(({ method }) => method.replace('notifications/', '')),
    /** Starts hearing of list changes, and of changes to these resources. */
    async listen(...uris) {
      if (!isModern) return Promise.all([streamIsOpen, ...uris.map((uri) => sdk.subscribeResource({ uri }))]);
      const lists = { toolsListChanged: true, resourcesListChanged: true, promptsListChanged: true };
      return sdk.listen({ ...lists, resourceSubscriptions: uris });
    },
  };
}

export const textOf = ({ content }) => content.find(({ type }) => type === 'text')?.text;
