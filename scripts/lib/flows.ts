/** Builds flows in few words, for tests and benchmarks. A node's id is made up unless it is given. */
export const TOKEN = 'a-test-token-that-is-long-enough';

type Properties = Record<string, unknown>;

export interface SavedNode extends Properties {
  id: string;
  type: string;
}

export interface WiredNode extends SavedNode {
  wires: string[][];
}

let made = 0;

export function node(type: string, properties: Properties = {}): WiredNode {
  return {
    id: `n${String(++made).padStart(6, '0')}`,
    type,
    z: 'tab',
    x: 100,
    y: 100,
    wires: [],
    ...properties,
  };
}

export function server(properties: Properties = {}): SavedNode {
  const saved = { name: 'test', protocol: 'http', path: '/mcp', credentials: { token: TOKEN } };
  return { id: 'server', type: 'mcp-server', ...saved, ...properties };
}

export function schema(properties: Properties, rest: Properties = {}): string {
  return JSON.stringify({ type: 'object', properties, ...rest });
}

export function tool(toolName: string, properties: Properties = {}): WiredNode {
  return node('mcp-tool', {
    server: 'server',
    toolName,
    description: toolName,
    inputSchema: '{}',
    ...properties,
  });
}

export function resource(resourceId: string, resourceUri: string, properties: Properties = {}): WiredNode {
  return node('mcp-resource', { server: 'server', resourceId, resourceUri, ...properties });
}

export function prompt(promptId: string, properties: Properties = {}): WiredNode {
  return node('mcp-prompt', { server: 'server', promptId, ...properties });
}

export function response(properties: Properties = {}): WiredNode {
  return node('mcp-response', properties);
}

export function func(code: string, properties: Properties = {}): WiredNode {
  return node('function', { func: code, outputs: 1, ...properties });
}

export function delay(ms: number, properties: Properties = {}): WiredNode {
  return node('delay', {
    pauseType: 'delay',
    timeout: String(ms),
    timeoutUnits: 'milliseconds',
    outputs: 1,
    ...properties,
  });
}

export function split(): WiredNode {
  return node('split', { splt: '\\n', arraySplt: 1, arraySpltType: 'len' });
}

export function join(): WiredNode {
  return node('join', { mode: 'auto' });
}

/** Wires output `port` of a node to the first node of a chain, and returns the chain. */
export function branch(from: WiredNode, nodes: WiredNode[], port = 0): WiredNode[] {
  while (from.wires.length <= port) from.wires.push([]);
  from.wires[port]?.push(...nodes.slice(0, 1).map(({ id }) => id));
  return nodes;
}

/** Wires each node to the next. */
export function chain(...nodes: WiredNode[]): WiredNode[] {
  for (const [index, from] of nodes.slice(0, -1).entries()) branch(from, nodes.slice(index + 1));
  return nodes;
}

/** An entry whose Function runs `code` and then answers. */
export function answering(entry: WiredNode, code = ''): WiredNode[] {
  return chain(entry, func(`${code};\nreturn msg;`), response());
}

/** A tab with these nodes, and the default server if they need one and have none. */
export function flows(...parts: (SavedNode | SavedNode[] | SavedNode[][])[]): SavedNode[] {
  const nodes = [...new Set(parts.flat(2))];
  const lacksServer =
    nodes.some((item) => item.server === 'server') && !nodes.some(({ type }) => type === 'mcp-server');
  return [{ id: 'tab', type: 'tab', label: 'test' }, ...(lacksServer ? [server()] : []), ...nodes];
}
