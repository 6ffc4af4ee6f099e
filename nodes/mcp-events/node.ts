import type { CallRecord } from '../../src/calls/call-record';
import type { FlowNode, NodeConfig } from '../../src/host/node-red';
import { NodeStatus } from '../../src/host/node-status';
import type { Runtime } from '../../src/host/runtime';
import { toPlainJson } from '../../src/results/plain-json';

export function startEvents(node: FlowNode, config: NodeConfig, runtime: Runtime): void {
  runtime.addMember({
    node,
    serverId: String(config.server),
    status: new NodeStatus(node, { idle: 'listening' }),
    // The message has no msg.mcp, so that nothing in an audit flow can answer or fail the call.
    onCallEvent: ({ argumentsAreWhole: _, ...record }: CallRecord): void =>
      node.send({ topic: record.outcome ? 'end' : 'start', payload: toPlainJson(record) }),
  });
}
