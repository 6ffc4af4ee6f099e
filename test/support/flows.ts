/** Builds flows in few words. A node's id is made up unless a test needs to name it. */
export const TOKEN = 'a-test-token-that-is-long-enough';

let made = 0;

export const node = (type, properties = {}): Record<string, unknown> & { id: string; wires: string[][] } => ({
  id: `n${String(++made).padStart(6, '0')}`,
  type,
  z: 'tab',
  x: 100,
  y: 100,
  wires: [],
  ...properties,
});

export const server = (properties = {}) => ({
  id: 'server',
  type: 'mcp-server',
  name: 'test',
  protocol: 'http',
  path: '/mcp',
  credentials: { token: TOKEN },
  ...properties,
});

export const schema = (properties, rest = {}) => JSON.stringify({ type: 'object', properties, ...rest });

export const tool = (toolName, properties = {}) =>
  node('mcp-tool', { server: 'server', toolName, description: toolName, inputSchema: '{}', ...properties });

export const resource = (resourceId, resourceUri, properties = {}) =>
  node('mcp-resource', { server: 'server', resourceId, resourceUri, ...properties });

export const prompt = (promptId, properties = {}) =>
  node('mcp-prompt', { server: 'server', promptId, ...properties });

export const response = (properties = {}) => node('mcp-response', properties);

export const func = (code, properties = {}) => node('function', { func: code, outputs: 1, ...properties });

export const delay = (ms, properties = {}) =>
  node('delay', {
    pauseType: 'delay',
    timeout: String(ms),
    timeoutUnits: 'milliseconds',
    outputs: 1,
    ...properties,
  });

export const split = () => node('split', { splt: '\\n', arraySplt: 1, arraySpltType: 'len' });

export const join = () => node('join', { mode: 'auto' });

/** Wires output `port` of a node to the first node of a chain, and returns the chain. */
export function branch(from, nodes, port = 0) {
  while (from.wires.length <= port) from.wires.push([]);
  from.wires[port].push(nodes[0].id);
  return nodes;
}

/** Wires each node to the next. */
export function chain(...nodes) {
  nodes.slice(1).forEach((next, index) => branch(nodes[index], [next]));
  return nodes;
}

/** An entry whose Function runs `code` and then answers. */
export const answering = (entry, code = '') => chain(entry, func(`${code};\nreturn msg;`), response());

/** A tab with these nodes, and the default server unless one is among them. */
export function flows(...parts) {
  const nodes = [...new Set(parts.flat(3))];
  const hasServer = nodes.some(({ type }) => type === 'mcp-server');
  return [{ id: 'tab', type: 'tab', label: 'test' }, ...(hasServer ? [] : [server()]), ...nodes];
}
