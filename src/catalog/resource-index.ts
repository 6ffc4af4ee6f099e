import { uriKey } from '../uris/canonical';
import { prepareUri, type Variables } from '../uris/uri-template';
import { compareText } from '../util/values';
import type { ResourceEntry } from './resource';

export interface ResourceMatch {
  entry: ResourceEntry;
  variables: Variables;
}

/** Finds the resource for a URI without trying every template. */
export class ResourceIndex {
  private readonly statics = new Map<string, ResourceEntry>();
  /** By fixed start, then by fixed end. */
  private readonly templates = new Map<string, Map<string, ResourceEntry[]>>();
  private readonly prefixLengths = new Set<number>();
  private readonly suffixLengths = new Set<number>();

  constructor(entries: ResourceEntry[]) {
    for (const entry of entries) {
      if (entry.isTemplate) this.addTemplate(entry);
      else this.statics.set(uriKey(entry.template.text), entry);
    }
  }

  /** Throws `UnsafeVariableError`. */
  find(uri: string): ResourceMatch | undefined {
    const fixed = this.statics.get(uriKey(uri));
    if (fixed) return { entry: fixed, variables: {} };
    const prepared = prepareUri(uri);
    for (const entry of this.candidates(prepared.folded).sort(bySpecificity)) {
      const variables = entry.template.match(prepared);
      if (variables) return { entry, variables };
    }
    return undefined;
  }

  private addTemplate(entry: ResourceEntry): void {
    const { prefix, parsed } = entry.template;
    const last = parsed.parts.at(-1);
    const suffix = typeof last === 'string' && parsed.query.length === 0 ? last.replace(/\/$/, '') : '';
    const bySuffix = this.templates.get(prefix) ?? new Map<string, ResourceEntry[]>();
    this.templates.set(prefix, bySuffix.set(suffix, [...(bySuffix.get(suffix) ?? []), entry]));
    this.prefixLengths.add(prefix.length);
    this.suffixLengths.add(suffix.length);
  }

  private candidates(uri: string): ResourceEntry[] {
    const end = uri.length - Number(uri.endsWith('/'));
    const found: ResourceEntry[] = [];
    for (const prefixLength of this.prefixLengths) {
      const bySuffix = this.templates.get(uri.slice(0, prefixLength));
      if (!bySuffix) continue;
      for (const length of this.suffixLengths)
        found.push(...(bySuffix.get(uri.slice(end - length, end)) ?? []));
    }
    return found;
  }
}

function bySpecificity({ template: a }: ResourceEntry, { template: b }: ResourceEntry): number {
  return b.specificity - a.specificity || b.prefix.length - a.prefix.length || compareText(a.text, b.text);
}
