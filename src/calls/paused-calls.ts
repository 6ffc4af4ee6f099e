import { LRUCache } from 'lru-cache';
import type { Call } from './call';

const MAX_CALLS = 1000;
const MAX_REQUEST_BYTES = 200e6;
const MAX_QUESTIONS_PER_CALL = 100;
/** How long the ending of a paused call waits for a client that comes back late. */
const ENDING_KEPT_MS = 10 * 60_000;

/** The calls that have asked a question. */
export class PausedCalls {
  private readonly asking = new Map<string, Call>();
  private readonly ended = new LRUCache<string, Call>({
    max: MAX_CALLS,
    ttl: ENDING_KEPT_MS,
    ttlAutopurge: true,
  });
  private requestBytes = 0;

  /** Returns false if there is no room for another question. */
  admit(call: Call): boolean {
    if (this.asking.has(call.id)) return (call.questions?.count ?? 0) < MAX_QUESTIONS_PER_CALL;
    const { requestBytes } = call.origin;
    const isFull = this.asking.size >= MAX_CALLS || this.requestBytes + requestBytes > MAX_REQUEST_BYTES;
    if (isFull && this.asking.size > 0) return false;
    this.asking.set(call.id, call);
    this.requestBytes += requestBytes;
    call.onEnd(() => {
      this.asking.delete(call.id);
      this.requestBytes -= requestBytes;
      if (call.state) this.ended.set(call.id, call);
    });
    return true;
  }

  /** The call that a state or a question's id belongs to, if it is this caller's. */
  find(token: string, callerId: string): Call | undefined {
    const [id = ''] = token.split('.', 1);
    const call = this.asking.get(id) ?? this.ended.get(id);
    return call?.origin.caller.id === callerId ? call : undefined;
  }

  clear(): void {
    this.ended.clear();
  }
}
