import type { NodeType } from '../editor/dialog/node-type';
import { preselectServer, SERVER } from '../editor/dialog/server-choice';

export const events: NodeType = {
  name: 'events',
  outputs: 1,
  properties: { name: { value: '' }, server: SERVER },
  prepare: preselectServer,
};
