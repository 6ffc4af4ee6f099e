import { parseTemplate } from '../../../src/uris/template-parser';

export interface UriVariable {
  name: string;
  isList: boolean;
}

/** None for a fixed URI, or one that cannot be read. */
export function variablesOf(uri: string): UriVariable[] {
  try {
    const { parts, query } = parseTemplate(uri);
    const inPath = parts.filter((part) => typeof part !== 'string');
    return [...inPath.map(({ name, separator }) => ({ name, isList: Boolean(separator) })), ...query];
  } catch {
    return [];
  }
}

/** The URI that asks a template for these values. A variable without a value is left out. */
export function expandUri(template: string, values: Record<string, unknown>): string {
  const { parts, query } = parseTemplate(template);
  const valuesOf = (name: string): string[] =>
    Object.hasOwn(values, name) ? [values[name]].flat().map(String) : [];
  const path = parts
    .map((part) => {
      if (typeof part === 'string') return part;
      const encoded = valuesOf(part.name).map(part.stops === '' ? encodeURI : encodeURIComponent);
      return encoded.length > 0 ? part.lead + encoded.join(part.separator) : '';
    })
    .join('');
  const pairs = query.flatMap(({ name }) =>
    valuesOf(name).map((value) => `${name}=${encodeURIComponent(value)}`),
  );
  return pairs.length > 0 ? path + (path.includes('?') ? '&' : '?') + pairs.join('&') : path;
}
