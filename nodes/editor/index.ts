import { ask } from '../mcp-ask/editor';
import { events } from '../mcp-events/editor';
import { notify } from '../mcp-notify/editor';
import { prompt } from '../mcp-prompt/editor';
import { resource } from '../mcp-resource/editor';
import { response } from '../mcp-response/editor';
import { server } from '../mcp-server/editor';
import { tool } from '../mcp-tool/editor';
import { watchCanvas } from './checks/canvas-watch';
import { registerNodeType } from './dialog/register';
import { addSidebar } from './sidebar/sidebar';

/** In the order of the palette. */
const FLOW_TYPES = [tool, resource, prompt, response, notify, ask, events];

let removers: (() => void)[] = [];

// What belongs to no single node comes and goes with the server type, so that disabling the package removes it.
registerNodeType({
  ...server,
  onpaletteadd: () => (removers = [addSidebar(), watchCanvas([server, ...FLOW_TYPES])]),
  onpaletteremove: () => removers.forEach((remove) => remove()),
});
FLOW_TYPES.forEach(registerNodeType);
