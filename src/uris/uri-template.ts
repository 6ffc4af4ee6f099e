import { canonical, foldHost } from './canonical';
import { parseTemplate, type ParsedTemplate, type Part, type Variable } from './template-parser';
import { decodeValue } from './variable-values';

export type Variables = Record<string, string | string[]>;

export { UnsafeVariableError } from './variable-values';

/** A URI made ready, once, to be tried against many templates. */
export interface PreparedUri {
  text: string;
  folded: string;
}

export function prepareUri(uri: string): PreparedUri {
  const text = canonical(uri);
  return { text, folded: foldHost(text) };
}

/**
 * Matches URIs as clients really send them (raw spaces, `:`, `@`, commas, query variables in any order),
 * in time proportional to the URI's length whatever the template.
 */
export class UriTemplate {
  readonly variableNames: string[];
  /** The text that every matching URI starts with. */
  readonly prefix: string;
  /** Equal for two templates that differ only in what their variables are called. */
  readonly shape: string;
  /** Higher for the template that should win when two match. */
  readonly specificity: number;
  readonly parsed: ParsedTemplate;
  private readonly literals: string[];

  constructor(readonly text: string) {
    this.parsed = parseTemplate(text);
    const { parts, query } = this.parsed;
    const variables = parts.filter((part) => typeof part !== 'string');
    this.literals = parts.filter((part) => typeof part === 'string');
    this.variableNames = [...variables, ...query].map(({ name }) => name);
    this.prefix = this.literals[0] ?? '';
    const unnamed = parts.map((part) => (typeof part === 'string' ? part : { ...part, name: '' }));
    this.shape = JSON.stringify([unnamed, query.length > 0]);
    const looseness = variables.reduce((sum, { stops }) => sum + (stops.includes('/') ? 0 : 10), 0);
    const segments = variables.filter(({ lead }) => lead !== '').length;
    this.specificity = this.literals.join('').length * 1000 - looseness - segments - Math.sign(query.length);
  }

  /** The decoded variables, or undefined if the URI does not fit. Throws `UnsafeVariableError`. */
  match(uri: PreparedUri): Variables | undefined {
    if (!this.literals.every((literal) => uri.folded.includes(literal))) return undefined;
    const { path, pairs } = this.takeQuery(uri);
    const found = split(this.parsed.parts, path) ?? split(this.parsed.parts, withoutTrailingSlash(path));
    if (!found) return undefined;

    const variables: Variables = {};
    for (const [variable, raw, mayBeAbsolute] of found) {
      const read = (value: string): string => decodeValue(variable.name, value, mayBeAbsolute);
      variables[variable.name] = variable.separator ? raw.split(variable.separator).map(read) : read(raw);
    }
    for (const { name, isList } of this.parsed.query) {
      const values = pairs.filter((pair) => pair.startsWith(`${name}=`));
      const decoded = values.map((pair) => decodeValue(name, pair.slice(name.length + 1), false));
      if (decoded[0] !== undefined) variables[name] = isList ? decoded : decoded[0];
    }
    return variables;
  }

  /** Separates the query's pairs from what the template spells out. */
  private takeQuery(uri: PreparedUri): { path: PreparedUri; pairs: string[] } {
    const start = this.parsed.query.length > 0 ? uri.text.indexOf('?') : -1;
    if (start < 0) return { path: uri, pairs: [] };
    const pairs = uri.text.slice(start + 1).split('&');
    const spelledOut = pairs.filter((pair) => {
      const name = pair.split('=', 1)[0];
      return this.literals.some((text) => text.includes(`?${name}=`) || text.includes(`&${name}=`));
    });
    const text = uri.text.slice(0, start) + (spelledOut.length > 0 ? `?${spelledOut.join('&')}` : '');
    return { path: { text, folded: foldHost(text) }, pairs };
  }
}

function withoutTrailingSlash({ text, folded }: PreparedUri): PreparedUri {
  return text.endsWith('/') ? { text: text.slice(0, -1), folded: folded.slice(0, -1) } : { text, folded };
}

type Found = [variable: Variable, raw: string, mayBeAbsolute: boolean];

/** Divides a URI among the parts. Works backwards first, so that no choice ever has to be undone. */
function split(parts: Part[], { text, folded }: PreparedUri): Found[] | undefined {
  // ends[i][p]: where part i ends if it starts at p and the rest can still match; otherwise -1.
  const ends: number[][] = [];
  let restMatchesAt = (position: number): boolean => position === text.length;
  for (let index = parts.length - 1; index >= 0; index--) {
    const row: number[] = endsOf(parts[index] ?? '', parts[index + 1], folded, restMatchesAt);
    ends[index] = row;
    restMatchesAt = (position) => (row[position] ?? -1) >= 0;
  }
  if (!restMatchesAt(0)) return undefined;

  const found: Found[] = [];
  let position = 0;
  parts.forEach((part, index) => {
    const end = ends[index]?.[position] ?? position;
    if (typeof part !== 'string' && end > position) {
      // Only in "app://host{+path}" is the leading slash part of the value by design.
      const mayBeAbsolute = part.stops === '' && text[position] === '/' && text[position - 1] !== '/';
      found.push([part, text.slice(position + part.lead.length, end), mayBeAbsolute]);
    }
    position = end;
  });
  return found;
}

function endsOf(
  part: Part,
  next: Part | undefined,
  uri: string,
  restMatchesAt: (at: number) => boolean,
): number[] {
  const row = [];
  for (let at = 0; at <= uri.length; at++) row.push(-1);
  if (typeof part === 'string') {
    for (let at = uri.indexOf(part); at >= 0; at = uri.indexOf(part, at + 1)) {
      if (restMatchesAt(at + part.length)) row[at] = at + part.length;
    }
    return row;
  }
  // A value takes all it can, except from an optional neighbour: "{name}{.ext}" finds the extension.
  const takesLeast = typeof next === 'object' && next.optional;
  let end = -1;
  for (let start = uri.length - 1; start >= part.lead.length; start--) {
    if (part.stops.includes(uri.charAt(start))) end = -1;
    else if (restMatchesAt(start + 1) && (end < 0 || takesLeast)) end = start + 1;
    if (uri.startsWith(part.lead, start - part.lead.length)) row[start - part.lead.length] = end;
  }
  return part.optional ? row.map((found, at) => (found < 0 && restMatchesAt(at) ? at : found)) : row;
}
