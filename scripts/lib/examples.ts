import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from './toolchain';

export interface ExampleNode {
  id: string;
  type: string;
}

/** All the examples as one set of flows. They share their server node. */
export function allExamples(): ExampleNode[] {
  const folder = join(PROJECT, 'examples');
  const nodes = readdirSync(folder).flatMap(
    (file) => JSON.parse(readFileSync(join(folder, file), 'utf8')) as ExampleNode[],
  );
  return [...new Map(nodes.map((node) => [node.id, node])).values()];
}
