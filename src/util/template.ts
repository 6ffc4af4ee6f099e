import Mustache from 'mustache';

/** `warn` hears of placeholders that have no value and so come out empty. Those in sections are optional. */
export type Template = (view: object, warn?: (problem: string) => void) => string;

function asText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value as string);
}

/** The kinds of Mustache tag that print a value, and those that open a section. */
const VALUE_TAGS = ['name', '&'];
const SECTION_TAGS = ['#', '^'];

/** Throws what is wrong with the text. */
function parse(text: string): { writer: Mustache.Writer; namesIn: (kinds: string[]) => string[] } {
  // A writer of its own, because the shared one keeps every template for ever.
  const writer = new Mustache.Writer();
  const spans = writer.parse(text) as Mustache.TemplateSpans;
  return { writer, namesIn: (kinds) => spans.flatMap(([kind, name]) => (kinds.includes(kind) ? name : [])) };
}

/** The top-level names that a template fills in. Throws what is wrong with it. */
export function placeholdersOf(text: string): string[] {
  const names = parse(text).namesIn([...VALUE_TAGS, ...SECTION_TAGS]);
  return [...new Set(names.map((name) => name.replace(/\..*/, '')))].filter(Boolean);
}

/** Compiles Mustache text, with no HTML escaping. Throws what is wrong with it. */
export function compileTemplate(text: string, encode: (text: string) => string = (same) => same): Template {
  const { writer, namesIn } = parse(text);
  const names = namesIn(VALUE_TAGS);
  return (view, warn) => {
    const context = new Mustache.Context(view);
    for (const name of warn ? names : [])
      if (context.lookup(name) === undefined) warn?.(`{{${name}}} is empty: the message has no msg.${name}`);
    return writer.render(text, context, undefined, { escape: (value) => encode(asText(value)) });
  };
}
