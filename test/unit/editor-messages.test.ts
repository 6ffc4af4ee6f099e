import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const NODES = join(__dirname, '../../nodes');
const catalogue = JSON.parse(readFileSync(join(NODES, 'locales/en-US/index.json'), 'utf8'));

describe("the editor's message catalogue", () => {
  it('has every message that the forms and the code name', () => {
    const files = readdirSync(NODES, { recursive: true }).filter((file) =>
      /^editor.*\.(ts|html)$|editor\.ts$|form\.html$/.test(file),
    );
    const source = files.map((file) => readFileSync(join(NODES, file), 'utf8')).join('\n');
    const keys = [...source.matchAll(/(?:\bt\('|data-i18n="(?:\[\w+\])?)([\w.-]+)['"]/g)].map(
      ([, key]) => key,
    );
    const missing = keys.filter(
      (key) => typeof key.split('.').reduce((part, name) => part?.[name], catalogue) !== 'string',
    );
    assert.ok(keys.length > 100);
    assert.deepEqual(missing, []);
  });
});
