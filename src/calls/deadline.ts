/** A timeout that can rest, and that starts afresh when it wakes. */
export class Deadline {
  private timer?: NodeJS.Timeout;
  private isOver = false;

  constructor(
    readonly ms: number,
    private readonly onExpiry: () => void,
  ) {
    this.wake();
  }

  /** Starts the time afresh, unless it is resting. */
  extend(): void {
    this.timer?.refresh();
  }

  rest(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  wake(): void {
    if (!this.isOver) this.timer ??= setTimeout(this.onExpiry, this.ms);
  }

  end(): void {
    this.isOver = true;
    this.rest();
  }
}
