import { randomId } from '../util/ids';
import { verdictOf, type Question, type Verdict } from './question';
import type { PendingQuestion } from './types';

/** Questions from parallel branches that arise this close together reach the client as one round. */
const GATHER_MS = 10;

interface Open extends PendingQuestion {
  isDelivered: boolean;
  settle(verdict: Verdict): void;
}

export interface QuestionEvents {
  onReady(): void;
  onExpired(id: string): void;
  onNoneLeft(): void;
}

/** The questions of one call that await their answers. */
export class Questions {
  private readonly open = new Set<Open>();
  /** Never reused within a call, so that a late answer cannot count for a later question. */
  private readonly usedKeys = new Map<string, number>();
  private gathering?: NodeJS.Timeout;

  constructor(
    private readonly callId: string,
    private readonly events: QuestionEvents,
  ) {}

  get count(): number {
    return this.open.size;
  }

  ask({ key, request, timeoutMs }: Question): Promise<Verdict> {
    return new Promise((resolve) => {
      const id = `${this.callId}.${randomId()}`;
      const timer = setTimeout(() => {
        question.settle({ action: 'timeout', reason: `Nobody answered within ${timeoutMs / 1000} s.` });
        if (question.isDelivered) this.events.onExpired(id);
      }, timeoutMs);
      const question: Open = {
        id,
        key: this.unusedKey(key),
        request,
        isDelivered: false,
        settle: (verdict) => {
          clearTimeout(timer);
          this.open.delete(question);
          if (this.open.size === 0) this.events.onNoneLeft();
          resolve(verdict);
        },
      };
      this.open.add(question);
      this.gathering ??= setTimeout(() => {
        this.gathering = undefined;
        this.events.onReady();
      }, GATHER_MS);
    });
  }

  /** The questions that the client has not seen yet. */
  deliver(): PendingQuestion[] {
    const fresh = this.gathering ? [] : [...this.open].filter(({ isDelivered }) => !isDelivered);
    for (const question of fresh) question.isDelivered = true;
    return fresh.map(({ id, key, request }) => ({ id, key, request }));
  }

  /** Takes a whole round of answers by key. What it leaves open is asked again. */
  answerRound(responses: Record<string, unknown>): void {
    for (const question of [...this.open].filter(({ isDelivered }) => isDelivered)) {
      const verdict = verdictOf(question.request, responses[question.key]);
      if (verdict) question.settle(verdict);
      else question.isDelivered = false;
    }
  }

  /** Takes one answer, which the client will not be asked to improve. */
  answer(id: string, response: unknown, error?: string): void {
    const question = [...this.open].find((open) => open.id === id);
    const reason =
      error === undefined ? "The client's answer makes no sense." : `The client failed to ask: ${error}`;
    question?.settle(verdictOf(question.request, response) ?? { action: 'invalid', reason });
  }

  cancelAll(): void {
    clearTimeout(this.gathering);
    for (const question of this.open) {
      question.settle({ action: 'cancel', reason: 'The call ended before the question was answered.' });
    }
  }

  private unusedKey(wanted: string): string {
    const uses = this.usedKeys.get(wanted) ?? 0;
    this.usedKeys.set(wanted, uses + 1);
    return uses === 0 ? wanted : `${wanted}.${uses + 1}`;
  }
}
