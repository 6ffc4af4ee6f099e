import type { Call } from '../calls/call';
import { MAY_HAVE_RUN } from '../calls/types';
import { canvasIdOf, labelOf, type FlowNode } from './node-red';

const MAX_WATCHED = 10_000;

/** A manual Join merges whatever comes, so with calls that overlap it would hand one caller another's data. */
export class JoinGuard {
  /** The calls whose messages each Join has taken since it last sent. */
  private readonly inside = new WeakMap<FlowNode, Set<Call>>();

  entering(join: FlowNode, call: Call): void {
    // Queued just ahead of the message itself, so it runs as the message arrives.
    setImmediate(() => {
      const calls = this.inside.get(join) ?? new Set();
      if (calls.size < MAX_WATCHED) this.inside.set(join, calls.add(call));
    });
  }

  sending(join: FlowNode): void {
    const calls = this.inside.get(join);
    this.inside.delete(join);
    if (!calls || calls.size < 2) return;
    const mixUp = `The node ${labelOf(join)} mixed the messages of several calls`;
    join.warn(`${mixUp}. Give each call's messages their own msg.parts, or allow the tool one call at once.`);
    for (const call of calls)
      call.end({ outcome: 'error', message: `${mixUp}. ${MAY_HAVE_RUN}`, nodeId: canvasIdOf(join) });
  }
}
