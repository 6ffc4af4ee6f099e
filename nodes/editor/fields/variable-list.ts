import { isArray, isObject, parseJson, type JsonObject } from '../../../src/util/values';
import type { Dialog } from '../dialog/dialog';
import { t } from '../host/i18n';
import { RED } from '../host/red';
import { asText } from '../host/settings';
import { element, input, note, textButton, valueOf } from '../widgets/elements';
import { fieldsOf, openSchema, schemaText, setFields, setKeyword } from './field-model';
import { variablesOf, type UriVariable } from './uri-variables';

/** Shows what a resource's flow will get for each variable of its URI, and edits the values allowed there. */
export function addVariableList(dialog: Dialog): void {
  const list = element('div', 'mcp-variables').insertAfter(dialog.input('variables'));
  const editJson = (): void => {
    const complete = (text: string): void => {
      dialog.setValue('variables', text);
      render();
    };
    RED.editor.editJSON({ value: dialog.value('variables') || '{}', requireValid: true, complete });
  };

  function render(): void {
    const variables = variablesOf(dialog.value('resourceUri'));
    const schema = openSchema(dialog.value('variables'));
    const toolbar = element('div', 'mcp-toolbar').append(
      note(t(variables.length > 0 ? 'resource.variables.intro' : 'resource.variables.none')),
    );
    if (variables.length > 0 || dialog.value('variables')) {
      toolbar.append(textButton(t('fields.jsonView'), editJson).addClass('red-ui-button-small'));
    }
    const save = (): void => schema && dialog.setValue('variables', schemaText(schema));
    list.empty().append(toolbar, ...variables.map((variable) => variableRow(variable, schema, save)));
  }

  dialog.input('resourceUri').on('input', render);
  render();
}

function variableRow(
  { name, isList }: UriVariable,
  schema: JsonObject | undefined,
  save: () => void,
): JQuery {
  const blank = isList ? { type: 'array', items: { type: 'string' } } : { type: 'string' };
  const saved = schema && fieldsOf(schema).find((each) => each.name === name);
  const field = saved ?? { name, required: false, schema: blank };
  const rules: JsonObject = isObject(field.schema.items) ? field.schema.items : field.schema;
  const parse = (text: string): unknown =>
    (rules.type ?? 'string') === 'string' ? text : (parseJson(text) ?? text);

  const allowed = input('text', isArray(rules.enum) ? rules.enum.map(asText).join(', ') : '');
  allowed.attr('placeholder', t('resource.variables.anyValue')).prop('disabled', !schema);
  allowed.on('input', () => {
    if (!schema) return;
    const values = valueOf(allowed)
      .split(',')
      .map((text) => text.trim())
      .filter(Boolean);
    setKeyword(rules, 'enum', values.length > 0 ? [...new Set(values)].map(parse) : undefined);
    setFields(schema, [...fieldsOf(schema), field]);
    save();
  });
  return element('label', 'mcp-variable').append(element('code', '', `msg.payload.${name}`), allowed);
}
