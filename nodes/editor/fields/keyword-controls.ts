import { isArray, wordsOf, type JsonObject } from '../../../src/util/values';
import { t } from '../host/i18n';
import { asText } from '../host/settings';
import { element, input, labelled, linesOf, option, select, valueOf, yesNoSelect } from '../widgets/elements';
import { setKeyword } from './field-model';
import { typeOf, type Keyword } from './field-types';

/** A box that shows a keyword's value, and the way back from its text, which is never empty. */
type Control = [box: JQuery, parse: (text: string) => unknown];

const MEGABYTE = 1e6;
const TEXT_FORMATS = ['email', 'uri', 'date'];

function listOf(value: unknown): string[] {
  return isArray(value) ? value.map(asText) : [asText(value)];
}

/** People write an extension as "pdf" or "*.pdf" as often as ".pdf". */
function fileTypesIn(text: string): string[] {
  return wordsOf(text).map((word) => (word.includes('/') ? word : word.replace(/^\*?\.?/, '.')));
}

function numberControl(value: unknown): Control {
  return [input('number', asText(value)).attr('step', 'any'), Number];
}

function defaultControl(schema: JsonObject): Control {
  const type = typeOf(schema);
  if (type === 'boolean') return [yesNoSelect(schema.default), (text) => text === 'true'];
  if (type === 'number' || type === 'integer') return numberControl(schema.default);
  return [input('text', asText(schema.default)), String];
}

function formatControl(format: string): Control {
  const formats = [...new Set([...TEXT_FORMATS, format])].filter(Boolean);
  const options = formats.map((name) => option(name, t(`fields.formats.${name}`, { defaultValue: name })));
  return [select([option('', t('fields.formats.any')), ...options], format), String];
}

function controlFor(schema: JsonObject, keyword: Keyword): Control {
  const value = schema[keyword];
  switch (keyword) {
    case 'default':
      return defaultControl(schema);
    case 'format':
      return formatControl(asText(value));
    case 'enum': {
      const box = element('textarea').attr({ rows: 3, placeholder: t('fields.onePerLine') });
      return [box.val(listOf(value).join('\n')), (text) => [...new Set(linesOf(text))]];
    }
    case 'x-accept':
      return [input('text', listOf(value).join(', ')).attr('placeholder', '.pdf, image/*'), fileTypesIn];
    case 'x-maxSize': {
      const [box] = numberControl(typeof value === 'number' ? value / MEGABYTE : undefined);
      return [box, (text) => (Number(text) > 0 ? Math.round(Number(text) * MEGABYTE) : undefined)];
    }
    default:
      return numberControl(value);
  }
}

/** The labelled box that edits one keyword of a field. */
export function keywordControl(schema: JsonObject, keyword: Keyword, changed: () => void): JQuery {
  const [box, parse] = controlFor(schema, keyword);
  box.on('input', () => {
    const text = valueOf(box);
    // Without its enum, a choice would turn into text.
    setKeyword(schema, keyword, text === '' && keyword !== 'enum' ? undefined : parse(text));
    changed();
  });
  return labelled(t(`fields.keywords.${keyword}`), box).attr('data-keyword', keyword);
}
