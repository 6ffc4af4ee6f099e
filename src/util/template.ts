import Mustache from 'mustache';

export type Template = (view: object) => string;

function asText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value as string);
}

/** Compiles Mustache text, with no HTML escaping. Throws what is wrong with it. */
export function compileTemplate(text: string, encode: (text: string) => string = (same) => same): Template {
  // A writer of its own, because the shared one keeps every template for ever.
  const writer = new Mustache.Writer();
  writer.parse(text);
  return (view) => writer.render(text, view, undefined, { escape: (value) => encode(asText(value)) });
}
