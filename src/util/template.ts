import Mustache from 'mustache';

/** `warn` hears of placeholders that have no value and so come out empty. Those in sections are optional. */
export type Template = (view: object, warn?: (problem: string) => void) => string;

function asText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value as string);
}

/** Compiles Mustache text, with no HTML escaping. Throws what is wrong with it. */
export function compileTemplate(text: string, encode: (text: string) => string = (same) => same): Template {
  // A writer of its own, because the shared one keeps every template for ever.
  const writer = new Mustache.Writer();
  const tokens = writer.parse(text) as Mustache.TemplateSpans;
  const names = tokens.flatMap(([type, name]) => (type === 'name' || type === '&' ? name : []));
  return (view, warn) => {
    const context = new Mustache.Context(view);
    for (const name of warn ? names : [])
      if (context.lookup(name) === undefined) warn?.(`{{${name}}} is empty: the message has no msg.${name}`);
    return writer.render(text, context, undefined, { escape: (value) => encode(asText(value)) });
  };
}
