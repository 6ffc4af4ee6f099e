import { RED, type FlowNode, type NodeDefinition } from '../host/red';
import { asText, setting } from '../host/settings';
import { hint, problem, valueOf } from '../widgets/elements';
import { addTabs } from '../widgets/tabs';
import { problemOf, type Property } from './property';

export interface DialogRules {
  isConfig?: boolean;
  properties: Record<string, Property>;
  credentials?: NodeDefinition['credentials'];
  /** What will deploy, but is probably a mistake. Shown in the dialog and as a badge on the canvas. */
  hints?: (node: FlowNode) => string[];
}

/**
 * An open edit dialog. A form gets tabs from `<section data-tab="name">`, and shows an element with
 * `data-when="kind=a,b"` only while that property has one of those values.
 */
export class Dialog {
  readonly form: JQuery;
  private readonly inputs = new Map<string, JQuery>();
  private readonly valuesAtOpening = new Map<string, string>();
  private isOpen = true;

  constructor(
    readonly node: FlowNode,
    private readonly rules: DialogRules,
  ) {
    const prefix = rules.isConfig ? 'node-config-input' : 'node-input';
    this.form = $(rules.isConfig ? '#node-config-dialog-edit-form' : '#dialog-form').addClass('mcp-dialog');
    this.form.on('remove', () => (this.isOpen = false));
    for (const name of Object.keys({ ...rules.properties, ...rules.credentials })) {
      const input = this.find(`#${prefix}-${name}`);
      if (input.length === 0) continue;
      const property = rules.properties[name];
      if (property && !property.type && !input.is(':checkbox')) {
        input.val(setting(node, name) || asText(property.value));
      }
      this.inputs.set(name, input);
      this.valuesAtOpening.set(name, valueOf(input));
    }
  }

  find(selector: string): JQuery {
    return this.form.find(selector);
  }

  input(name: string): JQuery {
    return this.inputs.get(name) ?? $();
  }

  value(name: string): string {
    return valueOf(this.input(name));
  }

  setValue(name: string, value: string): void {
    this.input(name).val(value).trigger('change');
  }

  /** Calls the listener now, and after every edit. */
  onChange(listener: () => void): void {
    this.form.on('input change', listener);
    listener();
  }

  isEditing(node: FlowNode): boolean {
    return this.isOpen && node.id === this.node.id;
  }

  /** The node as it would be if it were saved now. */
  draft(): FlowNode {
    const draft = { ...this.node };
    for (const [name, input] of this.inputs) {
      draft[name] = input.is(':checkbox') ? input.is(':checked') : valueOf(input);
    }
    return draft;
  }

  /** Keeps tabs, conditional rows, problems and hints in step with the form. */
  watch(): void {
    const tabs = this.find('[data-tab]').length > 0 ? addTabs(this.form) : undefined;
    this.onChange(() => {
      const draft = this.draft();
      this.showConditionalRows();
      this.showProblems(draft);
      this.find('#mcp-hints')
        .empty()
        .append(this.rules.hints?.(draft).map(hint) ?? []);
      tabs?.markPanesWith('.mcp-problem:not(:empty)');
    });
  }

  /**
   * Node-RED saves every input that it finds by id. It must not find the untouched ones, or it would write
   * out the properties that a node left to their defaults, and mark the flow as changed.
   */
  finish(): void {
    this.isOpen = false;
    const isBeingAdded = !RED.nodes.node(this.node.id);
    if (isBeingAdded) return;
    for (const [name, input] of this.inputs) {
      if (valueOf(input) === this.valuesAtOpening.get(name)) input.removeAttr('id');
    }
  }

  private showConditionalRows(): void {
    for (const row of this.find('[data-when]')) {
      const [name = '', values = ''] = row.dataset.when?.split('=') ?? [];
      $(row).toggle(values.split(',').includes(this.value(name)));
    }
  }

  /** Node-RED gives the reason only in a tooltip. For an empty box, its red border says enough. */
  private showProblems(draft: FlowNode): void {
    for (const [name, property] of Object.entries(this.rules.properties)) {
      const value = this.value(name);
      const text = value && !property.type ? problemOf(property, value, draft, true) : undefined;
      const row = this.input(name).closest('.form-row');
      const shown = row.children('.mcp-problem');
      if (shown.text() === (text ?? '')) continue;
      shown.remove();
      if (text) row.append(problem(text).toggleClass('mcp-below', row.children('label').length > 0));
    }
  }
}
