import { t } from '../host/i18n';
import type { FlowNode } from '../host/red';
import { isEnvReference } from '../host/settings';

/** Says what is wrong with a value and what to do about it, or nothing. */
export type Check = (value: string, node: FlowNode) => string | undefined;

export interface Property {
  /** What a new node gets, and what the absence of the property means. */
  value: string | number | boolean;
  check?: Check;
  /** Asked for in the dialog. An imported node that lacks it still runs, so it is not marked invalid. */
  wanted?: boolean;
  /** The type of config node that it names. */
  type?: string;
}

export function problemOf(
  property: Property,
  value: string,
  node: FlowNode,
  isInDialog: boolean,
): string | undefined {
  if (isEnvReference(value)) return undefined;
  if (isInDialog && property.wanted && !value.trim()) return t('problems.required');
  return property.check?.(value.trim(), node);
}
