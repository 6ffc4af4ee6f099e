const OPERATORS: Record<string, { first: string; separator: string; isNamed?: boolean }> = {
  '': { first: '', separator: ',' },
  '+': { first: '', separator: ',' },
  '#': { first: '#', separator: ',' },
  '.': { first: '.', separator: '.' },
  '/': { first: '/', separator: '/' },
  ';': { first: ';', separator: ';', isNamed: true },
  '?': { first: '?', separator: '&', isNamed: true },
  '&': { first: '&', separator: '&', isNamed: true },
};

/** The URI that a valid template gives for these values. The SDK's expansion leaves out `;` and named lists. */
export function expandTemplate(template: string, values: Record<string, unknown>): string {
  return template.replace(/\{([+#./;?&]?)([^}]*)\}/g, (_expression, operator: string, list: string) => {
    const { first = '', separator = ',', isNamed = false } = OPERATORS[operator] ?? {};
    const encode = operator === '+' || operator === '#' ? encodeURI : encodeURIComponent;
    const items = list.split(',').flatMap((spec) => {
      const name = spec.replace(/[*:].*/, '');
      const given = Object.hasOwn(values, name) ? [values[name] ?? []].flat() : [];
      return given.map(
        (value) => (isNamed ? `${name}=` : '') + encode(String(value as string).toWellFormed()),
      );
    });
    return items.length > 0 ? first + items.join(separator) : '';
  });
}
