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
