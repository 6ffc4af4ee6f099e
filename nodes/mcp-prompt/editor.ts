import { placeholdersOf } from '../../src/util/template';
import { checkName, neighboursOf } from '../editor/checks/names';
import { responseHints } from '../editor/checks/response-path';
import { checkSchema } from '../editor/checks/schemas';
import { checkMustache } from '../editor/checks/values';
import { ENTRY_PROPERTIES, LOOKUP, prepareEntry } from '../editor/dialog/entry';
import type { NodeType } from '../editor/dialog/node-type';
import { addFieldBuilder } from '../editor/fields/field-builder';
import { fieldsOf, openSchema } from '../editor/fields/field-model';
import { FLAT_TYPES } from '../editor/fields/field-types';
import { t } from '../editor/host/i18n';
import type { FlowNode } from '../editor/host/red';
import { setting } from '../editor/host/settings';
import { addCodeEditor } from '../editor/widgets/code-editor';

function checkId(id: string, node: FlowNode): string | undefined {
  return checkName(
    id,
    node,
    neighboursOf(node, node.type).map((other) => setting(other, 'promptId')),
  );
}

function placeholderHints(node: FlowNode): string[] {
  const template = setting(node, 'template');
  const schema = openSchema(setting(node, 'arguments'));
  if (!schema || checkMustache(template)) return [];
  const known = fieldsOf(schema).map(({ name }) => name);
  const names = placeholdersOf(template).filter((name) => !known.includes(name));
  return names.length > 0 ? [t('hints.unknownPlaceholders', { names: names.join(', ') })] : [];
}

export const prompt: NodeType = {
  ...LOOKUP,
  name: 'prompt',
  outputs: 1,
  properties: {
    ...ENTRY_PROPERTIES,
    ...LOOKUP.properties,
    promptId: { value: '', check: checkId },
    template: { value: '', check: checkMustache },
    arguments: { value: '', check: (text) => checkSchema(text, 'arguments') },
  },
  describe: (node) => setting(node, 'promptId'),
  hints: (node) => [...placeholderHints(node), ...responseHints(node, { mayBeUnwired: true })],
  prepare: (dialog) => {
    prepareEntry(dialog, 'promptId');
    addCodeEditor(dialog.input('template').parent(), dialog.input('template'), 'handlebars');
    addFieldBuilder(dialog.input('arguments'), FLAT_TYPES, t('prompt.arguments.intro'));
  },
};
