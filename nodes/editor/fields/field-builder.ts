import { t } from '../host/i18n';
import { addCodeEditor } from '../widgets/code-editor';
import { element, note, textButton, valueOf } from '../widgets/elements';
import { addFieldList } from './field-list';
import { openSchema, schemaText } from './field-model';
import type { FieldType } from './field-types';

/** Edits the JSON Schema in a hidden input, as rows of fields or as JSON. It writes only after an edit. */
export function addFieldBuilder(source: JQuery, types: FieldType[], introduction: string): void {
  const view = element('div');
  const fieldsButton = textButton(t('fields.fieldsView'), () => show('fields'));
  const jsonButton = textButton(t('fields.jsonView'), () => show('json'));
  const buttons = fieldsButton.add(jsonButton).addClass('red-ui-button-small toggle');
  const toolbar = element('div', 'mcp-toolbar').append(
    note(introduction),
    element('span', 'button-group').append(fieldsButton, jsonButton),
  );

  function show(wanted: 'fields' | 'json'): void {
    const schema = wanted === 'fields' ? openSchema(valueOf(source)) : undefined;
    buttons.removeClass('selected').attr('aria-pressed', 'false');
    (schema ? fieldsButton : jsonButton).addClass('selected').attr('aria-pressed', 'true');
    view.empty();
    if (schema) addFieldList(view, schema, types, () => source.val(schemaText(schema)).trigger('change'));
    else addCodeEditor(view, source, 'json');
  }

  source.after(element('div', 'mcp-builder').append(toolbar, view));
  source.on('change', () => fieldsButton.prop('disabled', !openSchema(valueOf(source))));
  show('fields');
}
