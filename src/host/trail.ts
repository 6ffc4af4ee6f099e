import type { Call } from '../calls/call';
import { MAY_HAVE_RUN } from '../calls/types';
import { messageOf, quote } from '../util/text';
import { isObject } from '../util/values';
import type { FlowGraph } from './flow-graph';
import { canvasIdOf, type FlowNode, type Message } from './node-red';

/** Time for a node that reported an error to send its message on anyway. */
const GRACE_MS = 20;

interface Fault {
  node: FlowNode;
  /** For the caller. */
  message: string;
  /** For Node-RED's log alone. */
  detail?: string;
  wasOnWayToAnswer: boolean;
}

/**
 * Where the copies of one call's message are. A fault ends the call only once no copy can still bring an
 * answer, which is what spares Catch nodes and side branches.
 */
export class Trail {
  /** The message ids that stand for this call. */
  readonly messageIds: string[] = [];
  private readonly copies = new Map<FlowNode, number>();
  private faults?: Map<string, Fault>;
  private reported?: Map<unknown, Fault>;
  private last: FlowNode;
  private timer?: NodeJS.Timeout;
  private moves = 0;

  constructor(
    readonly call: Call,
    private readonly origin: FlowNode,
    private readonly graph: () => FlowGraph,
  ) {
    this.last = origin;
    call.whereabouts = () => this.whereabouts();
  }

  /** `targets` is empty if the wires lead only to nodes that are not running. */
  sent(source: FlowNode, msg: Message, targets: FlowNode[]): void {
    const graph = this.graph();
    const onward = targets.find((target) => graph.leadsToAnswer(target));
    // A message to the side, such as progress, does not mean that the node has let go.
    const hasLetGo = onward !== undefined || !graph.leadsToAnswer(source);
    if (hasLetGo && !this.faults?.delete(faultKey(source, msg))) this.count(source, -1);
    for (const target of targets) this.count(target, 1);
    // A Debug node is not where a call gets stuck.
    if (hasLetGo)
      this.last = onward ?? targets.find(({ type }) => type !== 'debug') ?? targets[0] ?? this.last;
    if (targets.length === 0 && hasLetGo) {
      this.addFault(
        `${source.id} next`,
        source,
        `The node after ${label(source)} is disabled or was stopped. ${MAY_HAVE_RUN}`,
      );
    }
    this.judgeSoon();
  }

  failed(node: FlowNode, msg: Message, error: unknown): void {
    this.count(node, -1);
    const [text, failure] = [messageOf(error), `The node ${label(node)} failed.`];
    // A Function node's words are the author's own. Other nodes' errors name paths, hosts and SQL.
    if (node.type === 'function') return void this.addFault(faultKey(node, msg), node, text || failure);
    const message = `${failure} Node-RED's log has the details under the call id ${this.call.id}.`;
    (this.reported ??= new Map()).set(error, this.addFault(faultKey(node, msg), node, message, text));
  }

  /** Some nodes put the error that they report into `msg.error` and send on. Its details stay in the log, too. */
  discreetWordsFor(error: unknown): string | undefined {
    const fault = this.reported?.get(error);
    if (fault) this.logDetail(fault);
    return fault?.message;
  }

  stopped(node: FlowNode): void {
    if (!this.copies.delete(node) && node !== this.origin) return;
    this.addFault('stopped', node, `The flow was stopped or redeployed during the call. ${MAY_HAVE_RUN}`);
  }

  end(): void {
    clearTimeout(this.timer);
  }

  private count(node: FlowNode, change: number): void {
    const count = (this.copies.get(node) ?? 0) + change;
    if (count > 0) this.copies.set(node, count);
    else this.copies.delete(node);
  }

  private addFault(key: string, node: FlowNode, message: string, detail?: string): Fault {
    const fault = { node, message, detail, wasOnWayToAnswer: this.graph().leadsToAnswer(node) };
    (this.faults ??= new Map()).set(key, fault);
    this.judgeSoon();
    return fault;
  }

  private judgeSoon(): void {
    if (!this.faults?.size) return;
    const moves = ++this.moves;
    clearTimeout(this.timer);
    // Messages travel by setImmediate, so on a busy machine one may be on its way when the timer fires.
    this.timer = setTimeout(() => setImmediate(() => moves === this.moves && this.judge()), GRACE_MS);
  }

  private judge(): void {
    const fault = this.mainFault();
    if (!fault || !this.call.isOpen) return;
    const graph = this.graph();
    if ([...this.copies.keys()].some((node) => graph.mayStillAnswer(node, fault.wasOnWayToAnswer))) return;
    this.logDetail(fault);
    this.call.end({ outcome: 'error', message: fault.message, nodeId: canvasIdOf(fault.node) });
  }

  private mainFault(): Fault | undefined {
    const faults = [...(this.faults?.values() ?? [])];
    return (
      this.faults?.get('stopped') ?? faults.find(({ wasOnWayToAnswer }) => wasOnWayToAnswer) ?? faults[0]
    );
  }

  private logDetail({ node, detail }: Fault): void {
    if (detail !== undefined)
      this.origin.warn(`Call ${this.call.id} failed in ${label(node)}: ${JSON.stringify(detail)}`);
  }

  private whereabouts(): { text: string; nodeId: string } {
    const fault = this.mainFault();
    if (fault) this.logDetail(fault);
    const text = `The last node that had the message was ${label(this.last)}. ${MAY_HAVE_RUN}`;
    return { text: fault ? `${text} Before that: ${fault.message}` : text, nodeId: canvasIdOf(this.last) };
  }
}

function label({ name, type }: FlowNode): string {
  return name ? `${quote(name)} (${type})` : quote(type);
}

/** Tells apart the parts of a split message, which fail one by one. */
function faultKey(node: FlowNode, { parts }: Message): string {
  return `${node.id} ${isObject(parts) && typeof parts.index === 'number' ? parts.index : ''}`;
}
