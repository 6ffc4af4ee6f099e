import { checkSchema } from '../editor/checks/schemas';
import { checkAmount, checkCount, checkMustache } from '../editor/checks/values';
import type { NodeType } from '../editor/dialog/node-type';
import { addFieldBuilder } from '../editor/fields/field-builder';
import { FLAT_TYPES } from '../editor/fields/field-types';
import { t } from '../editor/host/i18n';
import type { FlowNode } from '../editor/host/red';
import { setting } from '../editor/host/settings';

const DEFAULT_KIND = 'confirm';

function checkUrl(url: string, { kind }: FlowNode): string | undefined {
  if (kind !== 'url') return undefined;
  return url ? checkMustache(url) : t('problems.required');
}

export const ask: NodeType = {
  name: 'ask',
  inputs: 1,
  outputs: 2,
  outputLabels: (index) => t(index === 0 ? 'ask.accepted' : 'ask.notAccepted'),
  properties: {
    name: { value: '' },
    kind: { value: DEFAULT_KIND },
    message: { value: '', check: checkMustache },
    schema: {
      value: '',
      check: (text, { kind }) => (kind === 'form' ? checkSchema(text, 'form') : undefined),
    },
    url: { value: '', check: checkUrl },
    maxTokens: { value: '', check: checkCount },
    timeout: { value: '', check: checkAmount },
  },
  describe: (node) => t(`ask.labels.${setting(node, 'kind') || DEFAULT_KIND}`, { defaultValue: '' }),
  prepare: (dialog) => addFieldBuilder(dialog.input('schema'), FLAT_TYPES, t('ask.schema.intro')),
};
