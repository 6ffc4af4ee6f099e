/** Checks of single values. Each returns what to do about a bad one. */
import Mustache from 'mustache';
import { isValidScope } from '../../../src/access/token-rules';
import { messageOf } from '../../../src/util/text';
import { wordsOf } from '../../../src/util/values';
import { t } from '../host/i18n';

export function checkAmount(text: string): string | undefined {
  return Number(text) >= 0 ? undefined : t('problems.amount');
}

export function checkCount(text: string): string | undefined {
  return /^\d*$/.test(text) ? undefined : t('problems.count');
}

export function checkScopes(text: string): string | undefined {
  const scope = wordsOf(text).find((word) => !isValidScope(word));
  return scope && t('problems.scope', { scope });
}

export function checkWebAddress(text: string): string | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? undefined : t('problems.webAddress');
}

export function checkMustache(text: string): string | undefined {
  try {
    placeholdersOf(text);
    return undefined;
  } catch (error) {
    return t('problems.mustache', { reason: messageOf(error) });
  }
}

/** The top-level names that a Mustache template fills in. Throws what is wrong with the template. */
export function placeholdersOf(template: string): string[] {
  // A writer of its own, since the shared one keeps every template that it ever saw.
  const spans = new Mustache.Writer().parse(template) as Mustache.TemplateSpans;
  const names = spans.filter(([kind]) => ['name', '&', '#', '^'].includes(kind)).map(([, name]) => name);
  return [...new Set(names.map((name) => name.replace(/\..*/, '')))].filter(Boolean);
}
