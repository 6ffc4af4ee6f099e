import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The way that a request travels, and then what all of it stands on. */
const LAYERS = [
  'host',
  'server',
  'access',
  'protocol',
  'catalog',
  'arguments',
  'calls',
  'results',
  'store',
  'uris',
  'util',
];
const SOURCE = join(__dirname, '../../src');

describe('the source', () => {
  it('imports only in the direction that a request travels', () => {
    assert.deepEqual(readdirSync(SOURCE).sort(), [...LAYERS].sort());
    for (const [rank, layer] of LAYERS.entries()) {
      for (const file of readdirSync(join(SOURCE, layer))) {
        for (const [, used] of readFileSync(join(SOURCE, layer, file), 'utf8').matchAll(/'\.\.\/(\w+)\//g)) {
          assert.ok(LAYERS.indexOf(used) > rank, `${layer}/${file} imports from ${used}`);
        }
      }
    }
  });
});
