import assert from 'node:assert/strict';
import fc from 'fast-check';
import { reviewSchema } from '../../nodes/editor/checks/schema-review';
import {
  fieldsOf,
  openSchema,
  schemaText,
  setFields,
  setKeyword,
} from '../../nodes/editor/fields/field-model';
import { changeType, INPUT_TYPES, typeOf, unshownKeywordsOf } from '../../nodes/editor/fields/field-types';

const SEED = { seed: 5, numRuns: 500 };
const plain = (value) => JSON.parse(JSON.stringify(value));

const names = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom('__proto__', 'constructor', 'type', '1'));
const foreignKeywords = fc.dictionary(
  fc.constantFrom(
    'title',
    'examples',
    'pattern',
    '$comment',
    '$defs',
    'if',
    'x-mcp-header',
    'additionalProperties',
  ),
  fc.jsonValue({ maxDepth: 2 }),
);
const fields = fc
  .tuple(
    fc.constantFrom({}, { type: 'string' }, { type: ['integer', 'null'] }, { format: 'file' }, { enum: [1] }),
    foreignKeywords,
  )
  .map(([base, foreign]) => ({ ...base, ...foreign }));
const schemas = fc
  .tuple(
    fc.uniqueArray(fc.tuple(names, fields), { minLength: 1, selector: ([name]) => name }),
    foreignKeywords,
  )
  .chain(([entries, foreign]) =>
    fc
      .option(fc.shuffledSubarray([...new Set([...entries.map(([name]) => name), 'undescribed'])]), {
        nil: undefined,
      })
      .map((required) =>
        plain({ type: 'object', ...foreign, properties: Object.fromEntries(entries), required }),
      ),
  );

/** Opens a schema, lets `edit` change its rows, and saves it, as the builder does. */
function edited(original, edit) {
  const schema = openSchema(JSON.stringify(original));
  const rows = fieldsOf(schema);
  edit(rows);
  setFields(schema, rows);
  return JSON.parse(schemaText(schema));
}

describe('the field builder', () => {
  it('saves any schema as it was opened', () => {
    fc.assert(
      fc.property(schemas, (schema) =>
        assert.deepEqual(
          edited(schema, () => {}),
          schema,
        ),
      ),
      SEED,
    );
  });

  it('changes nothing but the keyword that was edited', () => {
    const property = fc.property(schemas, (schema) => {
      const expected = plain(schema);
      Object.values(expected.properties)[0].description = 'New';
      assert.deepEqual(
        edited(schema, ([first]) => setKeyword(first.schema, 'description', 'New')),
        expected,
      );
    });
    fc.assert(property, SEED);
  });

  it('keeps the keywords that it does not know through changes of type', () => {
    const property = fc.property(
      foreignKeywords,
      fc.array(fc.constantFrom(...INPUT_TYPES)),
      (foreign, types) => {
        const field = { type: 'string', ...foreign };
        for (const type of types) {
          changeType(field, type);
          assert.equal(typeOf(field), type);
        }
        assert.deepEqual(Object.fromEntries(unshownKeywordsOf(field).map((key) => [key, field[key]])), {
          ...foreign,
        });
      },
    );
    fc.assert(property, SEED);
  });

  it('keeps limits that suit the new type and drops the others', () => {
    const field = { type: 'number', minimum: 1, default: 1.5 };
    changeType(field, 'integer');
    assert.deepEqual(field, { type: 'integer', minimum: 1 });
    changeType(field, 'files');
    assert.deepEqual(field, { type: 'array', items: { type: 'object', format: 'file' } });
  });

  it('carries "required" along when a field is renamed or removed', () => {
    const schema = { properties: { a: {}, b: {} }, required: ['a', 'b', 'elsewhere'] };
    const saved = edited(schema, (rows) => {
      rows.pop();
      rows[0].name = 'c';
    });
    assert.deepEqual(saved, { type: 'object', properties: { c: {} }, required: ['elsewhere', 'c'] });
  });

  it('leaves out a row without a name, and the second of two with one name', () => {
    const saved = edited({ properties: { a: { type: 'string' } } }, (rows) =>
      rows.push({ name: '', required: true, schema: {} }, { name: 'a', required: true, schema: {} }),
    );
    assert.deepEqual(saved, { type: 'object', properties: { a: { type: 'string' } } });
  });

  it('saves no schema once the last field is gone', () => {
    assert.equal(schemaText({ type: 'object', properties: {} }), '');
  });

  it('leaves to the JSON view what rows cannot show', () => {
    for (const text of [
      '{',
      '[]',
      '${SCHEMA}',
      '{"type":"array"}',
      '{"properties":{"a":true}}',
      '{"required":true}',
    ]) {
      assert.equal(openSchema(text), undefined, text);
    }
  });

  it('writes fields that compile and that no known client rejects', () => {
    for (const type of INPUT_TYPES) {
      const field = {};
      changeType(field, type);
      if (type === 'choice') setKeyword(field, 'enum', ['a']);
      const review = reviewSchema(schemaText({ properties: { field } }), 'input');
      assert.deepEqual(review, { problem: undefined, warnings: [] }, type);
    }
  });
});

describe('the review of a schema', () => {
  const withField = (field, name = 'a') => JSON.stringify({ properties: { [name]: field } });

  for (const [key, text, use] of [
    ['invalid', '{"type":', 'input'],
    ['invalid', withField({ type: 'text' }), 'input'],
    ['invalid', withField({ type: 'string', pattern: '(' }), 'input'],
    ['noChoices', withField({ enum: [] }), 'input'],
    ['fileMisplaced', withField({ type: 'array', items: { format: 'file' } }), 'output'],
    ['notFlat', withField({ type: 'object' }), 'form'],
    [undefined, withField({ type: 'array', items: { type: 'string', enum: ['x'] } }), 'form'],
    [undefined, '', 'input'],
  ]) {
    it(`finds ${key ?? 'no problem'} in the ${use} ${text}`, () => {
      assert.equal(reviewSchema(text, use).problem?.key, key);
    });
  }

  for (const [key, text] of [
    ['rootCombinator', '{"anyOf":[{"required":["a"]}]}'],
    ['fieldName', withField({}, 'first name')],
    ['noItems', withField({ type: 'array' })],
    ['reference', withField({ $ref: '#' })],
    ['typeList', withField({ type: ['string', 'null'] })],
  ]) {
    it(`warns of ${key}`, () => {
      const { problem, warnings } = reviewSchema(text, 'input');
      assert.deepEqual([problem, warnings.map((warning) => warning.key)], [undefined, [key]]);
    });
  }
});
