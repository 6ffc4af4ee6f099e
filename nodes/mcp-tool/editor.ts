import { parseJson } from '../../src/util/values';
import { checkName, otherToolNames } from '../editor/checks/names';
import { responseHints } from '../editor/checks/response-path';
import { checkSchema, inputSchemaHints } from '../editor/checks/schemas';
import { checkCount } from '../editor/checks/values';
import type { Dialog } from '../editor/dialog/dialog';
import { ENTRY_PROPERTIES, prepareEntry } from '../editor/dialog/entry';
import type { NodeType } from '../editor/dialog/node-type';
import { addFieldBuilder } from '../editor/fields/field-builder';
import { DATA_TYPES, INPUT_TYPES } from '../editor/fields/field-types';
import { t } from '../editor/host/i18n';
import { setting } from '../editor/host/settings';
import { labelled, valueOf, yesNoSelect } from '../editor/widgets/elements';

/** Each is true, false or not stated. Node-RED would save a select as text, so the dialog saves them itself. */
const BEHAVIOURS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];

function addBehaviours(dialog: Dialog): void {
  for (const name of BEHAVIOURS) {
    const box = yesNoSelect(parseJson(setting(dialog.node, name)), t('tool.notStated')).attr('name', name);
    dialog.find('#mcp-behaviour').append(labelled(t(`tool.${name}.label`), box));
  }
}

function saveBehaviours(dialog: Dialog): void {
  for (const name of BEHAVIOURS) {
    const answer = valueOf(dialog.find(`[name="${name}"]`));
    if (answer !== setting(dialog.node, name)) dialog.node[name] = parseJson(answer) ?? '';
  }
}

export const tool: NodeType = {
  name: 'tool',
  outputs: 1,
  properties: {
    ...ENTRY_PROPERTIES,
    toolName: { value: '', check: (name, node) => checkName(name, node, otherToolNames(node)) },
    inputSchema: { value: '', check: (text) => checkSchema(text, 'input') },
    outputSchema: { value: '', check: (text) => checkSchema(text, 'output') },
    ...Object.fromEntries(BEHAVIOURS.map((name) => [name, { value: '' }])),
    callsPerMinute: { value: '', check: checkCount },
    callsAtOnce: { value: '', check: checkCount },
  },
  describe: (node) => setting(node, 'toolName'),
  hints: (node) => [...inputSchemaHints(setting(node, 'inputSchema')), ...responseHints(node)],
  prepare: (dialog) => {
    prepareEntry(dialog, 'toolName');
    addFieldBuilder(dialog.input('inputSchema'), INPUT_TYPES, t('tool.inputSchema.intro'));
    addFieldBuilder(dialog.input('outputSchema'), DATA_TYPES, t('tool.outputSchema.intro'));
    addBehaviours(dialog);
  },
  save: saveBehaviours,
};
