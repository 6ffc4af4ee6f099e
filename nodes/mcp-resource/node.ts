import { z } from 'zod';
import { ResourceEntry } from '../../src/catalog/resource';
import { EntryNode } from '../../src/host/entry-node';
import type { FlowNode, NodeConfig } from '../../src/host/node-red';
import {
  entryProperties,
  flag,
  jsonText,
  optionalText,
  readProperties,
  seconds,
  word,
} from '../../src/host/properties';
import type { Runtime } from '../../src/host/runtime';

const Properties = z.object({
  ...entryProperties,
  resourceId: word,
  resourceUri: word,
  mimeType: optionalText,
  variables: jsonText,
  lookup: flag,
  listed: flag,
  asTool: flag,
  cacheSeconds: seconds,
});

export function startResource(node: FlowNode, config: NodeConfig, runtime: Runtime): void {
  EntryNode.start(
    node,
    config,
    runtime,
    (flow) => new ResourceEntry(readProperties(Properties, config), flow),
  );
}
