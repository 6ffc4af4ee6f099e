import { shorten } from '../../../src/util/text';
import { isArray, isObject, parseJson } from '../../../src/util/values';
import { element } from './elements';

/** More text than this makes the whole editor slow. */
export const MAX_SHOWN_CHARACTERS = 20_000;

/** Shows text as it is, and data or JSON text as indented JSON. */
export function dataView(value: unknown): JQuery {
  const data =
    typeof value === 'string' && value.length <= MAX_SHOWN_CHARACTERS ? parseJson(value) : undefined;
  const shown = isObject(data) || isArray(data) ? data : value;
  const text = typeof shown === 'string' ? shown : (JSON.stringify(shown, null, 2) ?? '');
  return element('pre', 'mcp-code', shorten(text, MAX_SHOWN_CHARACTERS));
}

/** A heading that unfolds to show data. */
export function foldedData(heading: string, value: unknown): JQuery {
  const details = element('details', 'mcp-folded').append(element('summary', '', heading));
  return details.one('toggle', () => details.append(dataView(value)));
}
