import { parseJson } from './values';

const MAX_DEPTH = 128;
/** Three bytes of JSON make an object of sixty, so a request's size alone does not bound its memory. */
const MAX_CONTAINERS = 1_000_000;
const MAX_VALUES = 10_000_000;

const LONG_STRING_BYTES = 64 * 1024;
const [QUOTE, BACKSLASH, COMMA, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from('"\\,{}[]');

export interface JsonOutline {
  depth: number;
  containers: number;
  values: number;
  /** Where the contents of each long string start and end. */
  longStrings: [start: number, end: number][];
}

export function emptyOutline(): JsonOutline {
  return { depth: 0, containers: 0, values: 0, longStrings: [] };
}

/** Measures JSON without building it, adding to `outline`. It leaps over strings, so a file costs next to nothing. */
export function scanJson(json: Buffer, outline: JsonOutline = emptyOutline()): JsonOutline {
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      const end = endOfString(json, at + 1);
      if (end - at > LONG_STRING_BYTES) outline.longStrings.push([at + 1, end]);
      at = end;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      outline.depth = Math.max(outline.depth, ++depth);
      outline.containers++;
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    else if (byte === COMMA) outline.values++;
  }
  return outline;
}

/** The limit that the JSON is past, if any. */
export function excessOf({ depth, containers, values }: JsonOutline): string | undefined {
  if (depth > MAX_DEPTH) return `${MAX_DEPTH} levels of nesting`;
  if (containers > MAX_CONTAINERS) return `${MAX_CONTAINERS} objects and arrays`;
  return values > MAX_VALUES ? `${MAX_VALUES} values` : undefined;
}

/**
 * Parses JSON that a client sent inside a string. Undefined if it is not JSON, or past a limit. Strings that
 * share an `outline` share the limits.
 */
export function parseBoundedJson(text: string, outline?: JsonOutline): unknown {
  return excessOf(scanJson(Buffer.from(text), outline)) ? undefined : parseJson(text);
}

function endOfString(json: Buffer, start: number): number {
  let at = start;
  while (at < json.length) {
    // Most strings are short, and a loop reaches their end sooner than a call into C++ does.
    for (const limit = Math.min(at + 64, json.length); at < limit; at++) {
      if (json[at] === QUOTE) return at;
      if (json[at] === BACKSLASH) at++;
    }
    const quote = json.indexOf('"', at);
    if (quote < 0) break;
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
    at = quote + 1;
  }
  return json.length;
}
