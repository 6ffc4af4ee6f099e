import type { FlowNode, NodeDefinition } from '../host/red';
import type { Dialog, DialogRules } from './dialog';

type Appearance = Pick<
  NodeDefinition,
  'align' | 'inputs' | 'outputs' | 'outputLabels' | 'onpaletteadd' | 'onpaletteremove'
>;

/** All that the editor knows about one of this package's node types. */
export interface NodeType extends Appearance, DialogRules {
  /** The type without "mcp-". Also names its icon and its part of the message catalogue. */
  name: string;
  /** The label of a node that has no name. */
  describe?: (node: FlowNode) => string;
  prepare?: (dialog: Dialog) => void;
  /** Saves what has no input of its own. */
  save?: (dialog: Dialog) => void;
}
