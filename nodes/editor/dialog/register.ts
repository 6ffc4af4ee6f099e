import { t } from '../host/i18n';
import { RED, type FlowNode, type PropertyDefinition } from '../host/red';
import { asText, setting } from '../host/settings';
import { Dialog } from './dialog';
import type { NodeType } from './node-type';
import { problemOf, type Property } from './property';

const PALETTE = { category: 'MCP', color: '#a6c8e0' };

export function registerNodeType(type: NodeType): void {
  const { name, isConfig, properties, describe, hints: _, prepare, save, ...appearance } = type;
  const paletteLabel = t(`${name}.paletteLabel`);
  let dialog: Dialog | undefined;

  const define = (key: string, property: Property): PropertyDefinition => {
    const label = t(`${name}.${key}.label`, { defaultValue: t(`common.${key}.label`) });
    const { value, type: configType } = property;
    if (!property.check && !property.wanted)
      return { value, label, type: configType, required: Boolean(configType) };
    // Node-RED shows the reason only if the function declares both parameters.
    function validate(this: FlowNode, given: unknown, _options: unknown): true | string {
      const draft = dialog?.isEditing(this) ? dialog.draft() : undefined;
      const problem = problemOf(property, asText(given), draft ?? this, Boolean(draft));
      return problem ? `${label}: ${problem}` : true;
    }
    return { value, type: configType, validate };
  };

  RED.nodes.registerType(`mcp-${name}`, {
    ...appearance,
    ...(isConfig ? { category: 'config' } : { ...PALETTE, icon: `mcp-${name}.svg`, paletteLabel }),
    defaults: Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, define(key, each)])),
    label() {
      return setting(this, 'name') || describe?.(this) || paletteLabel;
    },
    labelStyle() {
      return this.name ? 'node_label_italic' : '';
    },
    oneditprepare() {
      dialog = new Dialog(this, type);
      prepare?.(dialog);
      dialog.watch();
    },
    oneditsave() {
      if (!dialog) return;
      save?.(dialog);
      dialog.finish();
    },
  });
}
