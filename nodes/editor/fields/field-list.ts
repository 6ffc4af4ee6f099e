import { isObject, type JsonObject } from '../../../src/util/values';
import { t } from '../host/i18n';
import { asText } from '../host/settings';
import {
  cellInput,
  element,
  iconButton,
  input,
  labelled,
  note,
  option,
  problem,
  select,
  valueOf,
} from '../widgets/elements';
import { addItemList } from '../widgets/item-list';
import { fieldsOf, nameProblem, setFields, setKeyword, type Field } from './field-model';
import { changeType, keywordsOf, typeOf, unshownKeywordsOf, type FieldType } from './field-types';
import { keywordControl } from './keyword-controls';

/** Types that say nothing until their details are filled in. */
const NEED_DETAILS: FieldType[] = ['choice', 'list', 'object'];

/** Adds the rows that edit the fields of an object schema in place. */
export function addFieldList(
  parent: JQuery,
  schema: JsonObject,
  types: FieldType[],
  changed: () => void,
): void {
  const problems = new Map<Field, JQuery>();
  const columns = ['name', 'type', 'description', 'required'].map((key) =>
    element('span', '', t(`fields.${key}`)),
  );
  addItemList<Field>(parent, {
    items: fieldsOf(schema),
    addLabel: t('fields.add'),
    header: element('div', 'mcp-field mcp-list-header').append(columns),
    sortable: true,
    create: () => ({ name: '', required: true, schema: { type: 'string' } }),
    render: (row, field, edited) => {
      const message = problem();
      problems.set(field, message);
      fillRow(row, field, types, edited);
      message.insertAfter(row.children().first());
    },
    onChange: (fields) => {
      for (const field of fields) {
        const key = nameProblem(field, fields);
        const isUntouched = key === 'unnamed' && JSON.stringify(field.schema) === '{"type":"string"}';
        problems.get(field)?.text(key && !isUntouched ? t(`fields.${key}`) : '');
      }
      setFields(schema, fields);
      changed();
    },
  });
}

function fillRow(row: JQuery, field: Field, types: FieldType[], changed: () => void): void {
  const name = cellInput(t('fields.name'), field.name).on('input', () => {
    field.name = valueOf(name).trim();
    changed();
  });
  const description = cellInput(t('fields.description'), asText(field.schema.description)).on('input', () => {
    setKeyword(field.schema, 'description', valueOf(description));
    changed();
  });
  const required = input('checkbox').attr('aria-label', t('fields.required')).prop('checked', field.required);
  required.on('change', () => {
    field.required = required.is(':checked');
    changed();
  });

  const details = element('div', 'mcp-field-details');
  const isExpanded = (): boolean => more.attr('aria-expanded') === 'true';
  const showDetails = (expand: boolean): void => {
    more.attr('aria-expanded', String(expand)).toggleClass('selected', expand);
    details.empty();
    if (expand) addDetails(details, field.schema, types, changed);
  };
  const more = iconButton('sliders', t('fields.details'), () => showDetails(!isExpanded()));
  const type = typeSelect(field.schema, types, () => {
    showDetails(isExpanded() || NEED_DETAILS.includes(typeOf(field.schema)));
    changed();
  });
  type.attr('aria-label', t('fields.type'));
  more.addClass('red-ui-button-small').attr('aria-expanded', 'false');
  row.append(element('div', 'mcp-field').append(name, type, description, required, more), details);
}

function typeSelect(schema: JsonObject, types: FieldType[], changed: () => void): JQuery {
  const current = typeOf(schema);
  const options = [...new Set([...types, current])].map((type) => option(type, t(`fields.types.${type}`)));
  const box = select(options, current);
  box.children('[value="custom"]').prop('disabled', true);
  return box.on('change', () => {
    changeType(schema, valueOf(box) as FieldType);
    changed();
  });
}

function addDetails(parent: JQuery, schema: JsonObject, types: FieldType[], changed: () => void): void {
  const type = typeOf(schema);
  const { items } = schema;
  parent.append(keywordsOf(type).map((keyword) => keywordControl(schema, keyword, changed)));
  if (type === 'object') addFieldList(parent, schema, types, changed);
  if (type === 'files' && isObject(items)) addDetails(parent, items, types, changed);
  if (type === 'list' && isObject(items)) addItemDetails(parent, items, types, changed);
  const keywords = unshownKeywordsOf(schema).join(', ');
  if (keywords) parent.append(note(t('fields.unshown', { keywords })));
}

function addItemDetails(parent: JQuery, items: JsonObject, types: FieldType[], changed: () => void): void {
  const details = element('div', 'mcp-field-details');
  const itemTypes = types.filter((type) => type !== 'file' && type !== 'files');
  const type = typeSelect(items, itemTypes, () => {
    addDetails(details.empty(), items, types, changed);
    changed();
  });
  parent.append(labelled(t('fields.itemType'), type), details);
  addDetails(details, items, types, changed);
}
