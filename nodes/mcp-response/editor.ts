import { checkMustache } from '../editor/checks/values';
import type { NodeType } from '../editor/dialog/node-type';
import { t } from '../editor/host/i18n';

export const response: NodeType = {
  name: 'response',
  inputs: 1,
  align: 'right',
  properties: {
    name: { value: '' },
    format: { value: 'auto' },
    outcome: { value: 'auto' },
    files: { value: 'embed' },
    fileName: { value: '', check: checkMustache },
  },
  describe: ({ outcome }) =>
    outcome === 'error' || outcome === 'notFound' ? t(`response.labels.${outcome}`) : '',
};
