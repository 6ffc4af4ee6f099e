import { isArray, isObject, parseJson, type JsonObject } from '../../../src/util/values';
import { typeOf } from '../fields/field-types';
import { t } from '../host/i18n';
import { asText } from '../host/settings';
import { element, input, linesOf, option, select, valueOf, yesNoSelect } from '../widgets/elements';
import { encodeFile } from './files';

export interface ValueControl {
  box: JQuery;
  /** The value or a promise of it; undefined if the box is empty. */
  read: () => unknown;
}

function control(box: JQuery, parse: (text: string) => unknown): ValueControl {
  return { box, read: () => (valueOf(box) === '' ? undefined : parse(valueOf(box))) };
}

/** Text that is not JSON goes as it is, so that the server says what it expected. */
function jsonOrText(text: string): unknown {
  return parseJson(text) ?? text;
}

function textArea(text: string, placeholder = ''): JQuery {
  return element('textarea').attr({ rows: 1, placeholder }).val(text);
}

/** The values of an `enum`, or of a `oneOf` or `anyOf` that gives each a title. */
function choicesOf(schema: JsonObject): { value: unknown; label: string }[] | undefined {
  if (isArray(schema.enum)) return schema.enum.map((value) => ({ value, label: asText(value) }));
  const titled = schema.oneOf ?? schema.anyOf;
  if (!isArray(titled) || !titled.every(isObject) || !titled.every((each) => 'const' in each))
    return undefined;
  return titled.map((each) => ({ value: each.const, label: asText(each.title ?? each.const) }));
}

function fileControl(isList: boolean): ValueControl {
  const picker = Object.assign(document.createElement('input'), { type: 'file', multiple: isList });
  const read = async (): Promise<unknown> => {
    const files = await Promise.all([...(picker.files ?? [])].map(encodeFile));
    return isList && files.length > 0 ? files : files[0];
  };
  return { box: $<HTMLElement>(picker), read };
}

function dateTimeControl(value: unknown): ValueControl {
  const date = new Date(asText(value));
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  const text = Number.isNaN(local.getTime()) ? '' : local.toISOString().slice(0, 19);
  return control(input('datetime-local', text).attr('step', 1), (picked) => new Date(picked).toISOString());
}

function listControl(items: JsonObject, value: unknown): ValueControl | undefined {
  if (typeOf(items) === 'object' || typeOf(items) === 'list') return undefined;
  const hint =
    choicesOf(items)
      ?.map((choice) => asText(choice.value))
      .join('\n') ?? t('fields.onePerLine');
  const box = textArea(isArray(value) ? value.map(asText).join('\n') : '', hint);
  return control(box, (text) =>
    linesOf(text).map((line) => (items.type === 'string' ? line : jsonOrText(line))),
  );
}

/** The box in which a person enters a value for a schema. Whatever has no better box is entered as JSON. */
export function valueControl(schema: JsonObject, value: unknown): ValueControl {
  const choices = choicesOf(schema);
  if (choices) {
    const options = choices.map(({ label }, index) => option(String(index), label));
    const chosen = choices.findIndex((choice) => choice.value === value);
    const box = select([option('', ''), ...options], chosen < 0 ? '' : String(chosen));
    return control(box, (index) => choices[Number(index)]?.value);
  }
  const type = typeOf(schema);
  if (type === 'file' || type === 'files') return fileControl(type === 'files');
  if (type === 'text') return control(textArea(asText(value)), String);
  if (type === 'boolean') return control(yesNoSelect(value), jsonOrText);
  if (type === 'dateTime') return dateTimeControl(value);
  if (type === 'number' || type === 'integer') {
    const limits = {
      min: asText(schema.minimum),
      max: asText(schema.maximum),
      step: type === 'integer' ? 1 : 'any',
    };
    return control(input('number', asText(value)).attr(limits), Number);
  }
  const list = type === 'list' && isObject(schema.items) ? listControl(schema.items, value) : undefined;
  return list ?? control(textArea(asText(value), t('try.json')), jsonOrText);
}

/** A text box that offers the server's completions as a person types. */
export function completingControl(
  value: unknown,
  complete: (text: string) => Promise<string[]>,
): ValueControl {
  const suggestions = element('datalist').uniqueId();
  const box = input('text', asText(value)).attr('list', suggestions.attr('id') ?? '');
  const suggest = async (text: string): Promise<void> => {
    const values = await complete(text);
    if (valueOf(box) === text) suggestions.empty().append(values.map((each) => option(each, each)));
  };
  box.on('focus input', () => void suggest(valueOf(box)));
  return { ...control(box, String), box: box.add(suggestions) };
}
