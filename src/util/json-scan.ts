import { parseJson } from './values';

export const MAX_JSON_DEPTH = 128;

const LONG_STRING_BYTES = 64 * 1024;
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\{}[]');

export interface JsonOutline {
  depth: number;
  /** Where the contents of each long string start and end. */
  longStrings: [start: number, end: number][];
}

/** Measures JSON without building it. It leaps over strings, so a large file costs next to nothing. */
export function scanJson(json: Buffer): JsonOutline {
  const outline: JsonOutline = { depth: 0, longStrings: [] };
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      const end = endOfString(json, at + 1);
      if (end - at > LONG_STRING_BYTES) outline.longStrings.push([at + 1, end]);
      at = end;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) outline.depth = Math.max(outline.depth, ++depth);
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
  }
  return outline;
}

/** Parses JSON that a client sent inside a string. Undefined if it is not JSON, or nested past the limit. */
export function parseBoundedJson(text: string): unknown {
  return scanJson(Buffer.from(text)).depth > MAX_JSON_DEPTH ? undefined : parseJson(text);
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
