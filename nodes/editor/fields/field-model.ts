/**
 * A schema as the field builder sees it. The builder edits the parsed schema in place, a keyword at a time,
 * which is why it cannot lose a keyword that it does not know.
 */
import { isArray, isObject, parseJson, type JsonObject } from '../../../src/util/values';

export interface Field {
  name: string;
  required: boolean;
  schema: JsonObject;
}

/** The schema that a text holds, or undefined if only the JSON view can show it. */
export function openSchema(text: string): JsonObject | undefined {
  const schema = parseJson(text.trim() || '{}');
  return isObject(schema) && (schema.type ?? 'object') === 'object' && hasPlainFields(schema)
    ? schema
    : undefined;
}

/** The text to save. A schema that says nothing is none at all: an empty output schema would still bind. */
export function schemaText(schema: JsonObject): string {
  const isBare = Object.keys(schema).every((keyword) => keyword === 'type' || keyword === 'properties');
  return isBare && fieldsOf(schema).length === 0
    ? ''
    : JSON.stringify({ type: 'object', ...schema }, null, 2);
}

export function hasPlainFields({ properties = {}, required = [] }: JsonObject): boolean {
  if (!isObject(properties) || !isArray(required)) return false;
  return Object.entries(properties).every(([name, field]) => name !== '' && isObject(field));
}

function requiredOf({ required }: JsonObject): unknown[] {
  return isArray(required) ? required : [];
}

export function fieldsOf(parent: JsonObject): Field[] {
  const entries = Object.entries(isObject(parent.properties) ? parent.properties : {});
  return entries.map(([name, schema]) => ({
    name,
    required: requiredOf(parent).includes(name),
    schema: isObject(schema) ? schema : {},
  }));
}

/** Why a row cannot be saved, if it cannot. */
export function nameProblem(field: Field, fields: Field[]): 'unnamed' | 'duplicate' | undefined {
  if (field.name === '') return 'unnamed';
  return fields.find(({ name }) => name === field.name) === field ? undefined : 'duplicate';
}

export function setFields(parent: JsonObject, rows: Field[]): void {
  const fields = rows.filter((field) => !nameProblem(field, rows));
  const before = requiredOf(parent);
  const hadOrHasRow = new Set<unknown>([...fieldsOf(parent), ...fields].map(({ name }) => name));
  const ticked = new Set<unknown>(fields.filter(({ required }) => required).map(({ name }) => name));
  // A schema may require a name that it does not describe.
  const kept = before.filter((name) => ticked.has(name) || !hadOrHasRow.has(name));
  const required = [...new Set([...kept, ...ticked])];

  parent.properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
  if (required.length > 0) parent.required = required;
  else if (before.length > 0) delete parent.required;
}

/** Sets a keyword, or removes it if the value is undefined or empty text. */
export function setKeyword(schema: JsonObject, keyword: string, value: unknown): void {
  if (value === undefined || value === '') delete schema[keyword];
  else schema[keyword] = value;
}
