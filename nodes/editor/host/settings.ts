import type { FlowNode } from './red';

/** A saved value as it appears in a text box. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
}

export function setting(node: FlowNode, name: string): string {
  return asText(node[name]);
}

/** Node-RED replaces such a value on deploy, so the editor cannot judge it. */
export function isEnvReference(text: string): boolean {
  return /^\$(\{\S+\}|\(\S+\))$/.test(text);
}
