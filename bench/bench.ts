/** `npm run bench`, or `npm run bench -- calls sizes` for some parts. It prints Markdown tables. */
import { cpus } from 'node:os';
import { nodeRedInstall } from '../scripts/lib/toolchain';
import { benchBystanders, benchFailures } from './bystanders';
import { benchCalls } from './calls';
import { buildStockNodes } from './contenders';
import { benchScale } from './scale';
import { benchSizes } from './sizes';

const PARTS = {
  calls: benchCalls,
  sizes: benchSizes,
  scale: benchScale,
  bystanders: benchBystanders,
  failures: benchFailures,
};

async function main(chosen: string[]): Promise<void> {
  const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown)
    throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  const { version } = require(`${nodeRedInstall().home}/package.json`) as { version: string };
  console.log(
    `${cpus().length} x ${cpus()[0]?.model}, Node-RED ${version}, started from Node.js ${process.versions.node}`,
  );
  buildStockNodes();
  for (const [name, run] of Object.entries(PARTS))
    if (chosen.length === 0 || chosen.includes(name)) await run();
}

void main(process.argv.slice(2));
