import { z } from 'zod';
import { ToolEntry } from '../../src/catalog/tool';
import { EntryNode } from '../../src/host/entry-node';
import type { FlowNode, NodeConfig } from '../../src/host/node-red';
import {
  count,
  entryProperties,
  jsonText,
  optionalFlag,
  readProperties,
  word,
} from '../../src/host/properties';
import type { Runtime } from '../../src/host/runtime';

const Properties = z.object({
  ...entryProperties,
  toolName: word,
  inputSchema: jsonText,
  outputSchema: jsonText,
  readOnlyHint: optionalFlag,
  destructiveHint: optionalFlag,
  idempotentHint: optionalFlag,
  openWorldHint: optionalFlag,
  callsPerMinute: count,
  callsAtOnce: count,
});

export function startTool(node: FlowNode, config: NodeConfig, runtime: Runtime): void {
  EntryNode.start(node, config, runtime, (flow) => new ToolEntry(readProperties(Properties, config), flow));
}
