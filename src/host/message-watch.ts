import type { Call } from '../calls/call';
import { isObject } from '../util/values';
import { FlowGraph, neighbour } from './flow-graph';
import type { FlowNode, Message, NodeRed, SendEvent } from './node-red';
import { Trail } from './trail';

const HOOK = 'onSend.mcp-flows';
const MAX_MESSAGE_IDS = 100_000;

/**
 * Follows calls' messages through the flows, and changes nothing about any message.
 *
 * Node-RED has no hook that sees `node.error(err, msg)` or a throw, so this wraps `error` on the nodes that a
 * call's message reaches. That is unsupported, and this is the only place that does it.
 */
export class MessageWatch {
  private readonly trails = new Map<string, Trail>();
  /** `null` marks an id that two calls' messages have carried, and that therefore names neither. */
  private readonly byMessageId = new Map<unknown, Trail | null>();
  private readonly unwrappers = new Map<FlowNode, () => void>();
  private graph = new FlowGraph();
  private isHooked = false;

  constructor(private readonly RED: NodeRed) {}

  follow(call: Call, origin: FlowNode): void {
    if (!this.isHooked) this.RED.hooks?.add(HOOK, (events) => this.onSend(events));
    this.isHooked = true;
    const trail = new Trail(call, origin, this.currentGraph);
    this.trails.set(call.id, trail);
    this.claim(call.id, trail);
    this.wrap(origin);
    call.onEnd(() => {
      trail.end();
      this.trails.delete(call.id);
      for (const id of trail.messageIds) this.byMessageId.delete(id);
    });
  }

  /** The id of the call that a message claims to belong to. That call may be over, or on another replica. */
  callIdOf({ mcp, _msgid }: Message): string | undefined {
    if (isObject(mcp) && typeof mcp.id === 'string') return mcp.id;
    const trail = this.byMessageId.get(_msgid);
    if (trail === undefined) return typeof _msgid === 'string' ? _msgid : undefined;
    return trail?.call.id;
  }

  /** `msg.error`, or what may be said of it if it is a node's own report rather than something the flow made. */
  errorOf(msg: Message): unknown {
    return this.trailOf(msg)?.discreetWordsFor(msg.error) ?? msg.error;
  }

  wiresChanged(): void {
    this.graph = new FlowGraph();
  }

  /** Undoes everything. Following another call starts it again. */
  stop(): void {
    if (this.isHooked) this.RED.hooks?.remove(HOOK);
    this.isHooked = false;
    for (const unwrap of this.unwrappers.values()) unwrap();
  }

  private readonly currentGraph = (): FlowGraph => this.graph;

  private trailOf({ mcp, _msgid }: Message): Trail | null | undefined {
    return isObject(mcp) && typeof mcp.id === 'string'
      ? this.trails.get(mcp.id)
      : this.byMessageId.get(_msgid);
  }

  /** Runs for every message of every flow, so it must be quick, return nothing and never throw. */
  private onSend(events: SendEvent[]): void {
    if (this.trails.size === 0) return;
    try {
      let sends: Map<Message, [Trail, FlowNode[]]> | undefined;
      for (const { msg, source, destination } of events) {
        const trail = this.trailOf(msg);
        if (!trail) continue;
        const send = (sends ??= new Map<Message, [Trail, FlowNode[]]>()).get(msg) ?? [trail, []];
        const target = neighbour(source.node, destination.id);
        if (target) send[1].push(this.wrap(target));
        sends.set(msg, send);
      }
      const source = events[0]?.source.node;
      if (!sends || !source) return;
      for (const [msg, [trail, targets]] of sends) {
        this.claim(msg._msgid, trail);
        trail.sent(source, msg, targets);
      }
    } catch {
      // A message with a getter that throws cannot be followed. Its call still has the timeout.
    }
  }

  /** Split gives its parts new ids, and a Function after it may then drop `msg.mcp`. */
  private claim(messageId: string | undefined, trail: Trail): void {
    const owner = this.byMessageId.get(messageId);
    if (owner === trail || messageId === undefined) return;
    if (owner !== undefined) this.byMessageId.set(messageId, null);
    else if (trail.messageIds.length < MAX_MESSAGE_IDS) {
      this.byMessageId.set(messageId, trail);
      trail.messageIds.push(messageId);
    }
  }

  private wrap(node: FlowNode): FlowNode {
    if (this.unwrappers.has(node)) return node;
    const [original, own] = [node.error, Object.getOwnPropertyDescriptor(node, 'error')];
    const wrapped = (...args: Parameters<FlowNode['error']>): void => {
      this.onError(node, ...args);
      original.apply(node, args);
    };
    const restore = (): void => {
      this.unwrappers.delete(node);
      if (node.error !== wrapped) return;
      if (own) Object.defineProperty(node, 'error', own);
      else Reflect.deleteProperty(node, 'error');
    };
    const onClose = (): void => {
      restore();
      for (const trail of this.trails.values()) trail.stopped(node);
    };
    node.error = wrapped;
    node.on('close', onClose);
    this.unwrappers.set(node, () => {
      restore();
      node.removeListener('close', onClose);
    });
    return node;
  }

  private onError(node: FlowNode, error: unknown, msg?: unknown): void {
    try {
      if (isObject(msg)) this.trailOf(msg)?.failed(node, msg, error);
    } catch {
      // As in onSend: the node's own report must go ahead.
    }
  }
}
