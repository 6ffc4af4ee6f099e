import { isObject, type JsonObject } from '../../../src/util/values';
import { fieldsOf, type Field } from '../fields/field-model';
import { typeOf } from '../fields/field-types';
import { asText } from '../host/settings';
import { element, labelled, note } from '../widgets/elements';
import { completingControl, valueControl, type ValueControl } from './value-controls';

export interface SchemaForm {
  box: JQuery;
  /** The values that were entered. Empty boxes are left out. */
  read: () => Promise<JsonObject>;
}

export type Completer = (field: string, text: string) => Promise<string[]>;

/** A form with a box for each field of an object schema. */
export function schemaForm(schema: JsonObject, values: unknown, complete?: Completer): SchemaForm {
  const given = new Map(Object.entries(isObject(values) ? values : {}));
  const rows = fieldsOf(schema).map((field) => {
    return { name: field.name, ...fieldRow(field, given.get(field.name) ?? field.schema.default, complete) };
  });
  const read = async (): Promise<JsonObject> => {
    const entries = await Promise.all(
      rows.map(async (row): Promise<[string, unknown]> => [row.name, await row.read()]),
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };
  return { box: element('div').append(rows.map(({ box }) => box)), read };
}

function fieldRow({ name, required, schema }: Field, value: unknown, complete?: Completer): ValueControl {
  const label = asText(schema.title ?? name) + (required ? ' *' : '');
  const description = schema.description ? note(asText(schema.description)) : $();
  if (typeOf(schema) === 'object' && fieldsOf(schema).length > 0) {
    const members = schemaForm(schema, value);
    const read = async (): Promise<JsonObject | undefined> => {
      const entered = await members.read();
      return required || Object.keys(entered).length > 0 ? entered : undefined;
    };
    return { box: element('fieldset').append(element('legend', '', label), description, members.box), read };
  }
  const { box, read } =
    complete && typeOf(schema) === 'text'
      ? completingControl(value, (text) => complete(name, text))
      : valueControl(schema, value);
  box.first().attr('aria-required', String(required));
  return { box: element('div', 'mcp-form-row').append(labelled(label, box), description), read };
}
