import { shorten } from '../util/text';
import type { Call } from './call';
import type { CallRecord } from './call-record';
import { summarise } from './summary';
import type { Invocation } from './types';

const KEPT = 100;

/** The latest calls, and a word to `onEvent` as each starts and ends. */
export class CallLog {
  private readonly ring: CallRecord[] = [];
  private count = 0;

  constructor(private readonly onEvent: (record: CallRecord) => void) {}

  /** Newest first. */
  get latest(): CallRecord[] {
    const oldest = this.count % KEPT;
    return [...this.ring.slice(oldest), ...this.ring.slice(0, oldest)].reverse();
  }

  /** Returns the call's record, for its result to be added. */
  follow(call: Call, { payload, fieldNames }: Invocation): CallRecord {
    const started = performance.now();
    const { value, isWhole } = summarise(payload, fieldNames);
    const record: CallRecord = {
      id: call.id,
      type: call.type,
      name: call.name,
      uri: call.uri,
      caller: call.origin.caller.auth.name,
      client: call.origin.client.info?.name,
      startedAt: Date.now(),
      arguments: value,
      argumentsAreWhole: isWhole,
    };
    this.ring[this.count++ % KEPT] = record;
    this.onEvent(record);
    call.onEnd((ending) => {
      record.outcome = ending.outcome;
      record.duration = Math.round((performance.now() - started) * 10) / 10;
      if (ending.outcome !== 'ok') {
        record.error = shorten(ending.message, 1000);
        record.nodeId = ending.nodeId;
      } else if (ending.answer.result.isError === true) record.outcome = 'error';
      this.onEvent(record);
    });
    return record;
  }
}
