import type { FlowNode } from './node-red';

/** They never send a message on later. A Link Call's message lives on in the flow that it called. */
const NEVER_KEEP = new Set(['debug', 'link call', 'link out', 'mcp-notify', 'mcp-response']);
/** They send at once or never, or wait for parts that a failure has taken away. */
const PASS_OR_DROP = new Set(['switch', 'rbe', 'join', 'sort', 'batch']);

/** What the wiring says about where a message can still go. Good until the next deploy. */
export class FlowGraph {
  private readonly answering = new WeakMap<FlowNode, boolean>();

  /** Whether wires lead from this node to an `mcp-response`, or into a link call that might. */
  leadsToAnswer(start: FlowNode): boolean {
    let leads = this.answering.get(start);
    if (leads === undefined) this.answering.set(start, (leads = search(start)));
    return leads;
  }

  /**
   * Whether a message that this node has not passed on may yet bring an answer. Where the failed node was on
   * the wired way to the answer, only that way counts. Otherwise the answer may come by any road, such as
   * MQTT or context.
   */
  mayStillAnswer(node: FlowNode, onlyByWire: boolean): boolean {
    if (NEVER_KEEP.has(node.type)) return false;
    return !onlyByWire || (this.leadsToAnswer(node) && maySendLater(node));
  }
}

export function neighbour(node: FlowNode, id: string): FlowNode | undefined {
  return node._flow?.getNode(id) ?? undefined;
}

function search(start: FlowNode): boolean {
  const seen = new Set([start]);
  for (const node of seen) {
    const ids = node.wires.flat();
    const returnsToCaller = node.type === 'link out' && ids.length === 0;
    if (node.type === 'mcp-response' || node.type === 'link call' || returnsToCaller) return true;
    for (const id of ids) seen.add(neighbour(node, id) ?? start);
  }
  return false;
}

function maySendLater(node: FlowNode): boolean {
  const { func, timer, interval } = node as { func?: string; timer?: number; interval?: number };
  if (node.type === 'function') return /\bsend\b|\bawait\b|Promise|\.then\b/.test(func ?? 'send');
  return !PASS_OR_DROP.has(node.type) || Number(timer) > 0 || Number(interval) > 0;
}
