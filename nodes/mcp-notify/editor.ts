import { checkMustache } from '../editor/checks/values';
import type { NodeType } from '../editor/dialog/node-type';
import { preselectServer, SERVER } from '../editor/dialog/server-choice';
import { t } from '../editor/host/i18n';
import { RED, type FlowNode } from '../editor/host/red';
import { setting } from '../editor/host/settings';

const DEFAULT_KIND = 'progress';

/** The other kinds find the server through their call. */
function needsServer({ kind }: FlowNode): boolean {
  return kind === 'resource' || kind === 'list';
}

function checkServer(id: string, node: FlowNode): string | undefined {
  return needsServer(node) && !RED.nodes.node(id) ? t('problems.server') : undefined;
}

export const notify: NodeType = {
  name: 'notify',
  inputs: 1,
  outputs: 1,
  properties: {
    name: { value: '' },
    server: { ...SERVER, check: checkServer },
    kind: { value: DEFAULT_KIND },
    level: { value: 'info' },
    uri: { value: '', check: checkMustache },
    list: { value: 'resources' },
  },
  describe: (node) => t(`notify.labels.${setting(node, 'kind') || DEFAULT_KIND}`, { defaultValue: '' }),
  prepare: (dialog) => {
    dialog.input('kind').on('change', () => {
      if (needsServer(dialog.draft())) preselectServer(dialog);
    });
  },
};
