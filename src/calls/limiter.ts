import type { Store } from '../store/store';
import { messageOf } from '../util/text';
import type { Call } from './call';
import { Deadline } from './deadline';
import type { Limits } from './types';

const MINUTE_MS = 60_000;
/** A place is held by renewing it, so that a replica that dies gives its places back. */
const LEASE_MS = 6000;
/** A place freed on another replica is found by looking. */
const POLL_MS = 50;

interface Turn {
  call: Call;
  limit: number;
  start: () => void;
}

/** Keeps a tool's calls within its limits, across replicas if the store is shared. */
export class Limiter {
  private readonly queues = new Map<string, Set<Turn>>();
  private readonly wakers = new Map<string, () => void>();
  private readonly places = new Map<string, { release: () => void; work: Deadline }>();

  constructor(private readonly store: Store) {}

  /** Starts the call when the limits allow, or ends it. */
  async admit(call: Call, { callsPerMinute, callsAtOnce }: Limits, start: () => void): Promise<void> {
    call.whereabouts = () => ({ text: 'It was still waiting for its turn, and did not run.' });
    if (callsPerMinute) {
      const waitMs = await this.acquire(
        call,
        `rate:${call.name}:${call.origin.caller.id}`,
        callsPerMinute,
        MINUTE_MS,
      );
      const limit = `"${call.name}" allows ${callsPerMinute} calls a minute (callsPerMinute)`;
      if (waitMs)
        call.end({ outcome: 'refused', message: `${limit}. Retry in ${Math.ceil(waitMs / 1000)} s.` });
    }
    if (!call.isOpen) return;
    if (callsAtOnce) await this.enqueue(`running:${call.name}`, { call, limit: callsAtOnce, start });
    else start();
  }

  /** The flow has finished with a call, perhaps after the caller stopped waiting. */
  flowFinished(callId: string): void {
    this.places.get(callId)?.release();
  }

  flowProgressed(callId: string): void {
    this.places.get(callId)?.work.extend();
  }

  close(): void {
    for (const { release } of this.places.values()) release();
  }

  private async enqueue(key: string, turn: Turn): Promise<void> {
    const isServed = this.queues.has(key);
    const queue = this.queues.get(key) ?? new Set();
    this.queues.set(key, queue.add(turn));
    turn.call.onEnd(() => queue.delete(turn));
    if (isServed) return;
    // A Set's iterator also visits the turns that join while this loop waits.
    for (const next of queue) {
      await this.takeTurn(key, next);
      queue.delete(next);
    }
    this.queues.delete(key);
    this.wakers.delete(key);
  }

  private async takeTurn(key: string, { call, limit, start }: Turn): Promise<void> {
    while (call.isOpen && (await this.acquire(call, key, limit, LEASE_MS)) > 0) {
      await new Promise<void>((wake) => {
        this.wakers.set(key, wake);
        setTimeout(wake, POLL_MS).unref();
      });
    }
    const release = this.hold(key, call, limit);
    if (!call.isOpen) return release();
    const work = new Deadline(call.deadline.ms, () => !call.isOpen && release());
    this.places.set(call.id, { release, work });
    // Neither a cancel nor a timeout stops a machine, so the place stays taken while the flow may be at work.
    call.onEnd(
      ({ outcome }) => (work.hasExpired || !['cancelled', 'timeout'].includes(outcome)) && release(),
    );
    start();
  }

  /** Failures are left to the lease, which runs out by itself. */
  private hold(key: string, { id }: Call, limit: number): () => void {
    const renew = (): void => void this.store.acquire(key, id, limit, LEASE_MS).catch(() => {});
    const renewal = setInterval(renew, LEASE_MS / 4).unref();
    return () => {
      clearInterval(renewal);
      this.places.get(id)?.work.end();
      this.places.delete(id);
      const wakeNext = (): void => this.wakers.get(key)?.();
      this.store.release(key, id).then(wakeNext, wakeNext);
    };
  }

  /** A limit that cannot be checked refuses the call: it may be all that protects a machine. */
  private async acquire(call: Call, key: string, limit: number, ttlMs: number): Promise<number> {
    try {
      return await this.store.acquire(key, call.id, limit, ttlMs);
    } catch (error) {
      call.end({ outcome: 'refused', message: `The tool's limits cannot be checked: ${messageOf(error)}` });
      return 0;
    }
  }
}
