/** One name outside this pattern makes some clients hide all of a server's tools. */
const NAME = /^[A-Za-z0-9_-]{1,64}$/;

export function isValidName(name: string): boolean {
  return NAME.test(name);
}

/** A snake_case name for a title, or "" if nothing in the title can be used. */
export function suggestName(title: string): string {
  const letters = title.replaceAll('ß', 'ss').normalize('NFKD').replace(/\p{M}/gu, '');
  const words = letters.replace(/([a-z0-9])([A-Z])/g, '$1 $2').match(/[A-Za-z0-9]+/g) ?? [];
  return words.join('_').toLowerCase().slice(0, 64);
}

export function assertValidName(label: string, name: string): void {
  if (isValidName(name)) return;
  const example = suggestName(name) || 'get_status';
  throw new Error(`${label} must be 1 to 64 letters, digits, _ or -, such as "${example}"`);
}
