/**
 * Things that need the same done to them, which is done for many at once, one round at a time. What
 * is added during a round waits for the next, so a lone item waits for nothing, and rounds grow
 * with the load.
 */
export class Worklist<Item> {
  private readonly items = new Set<Item>();
  private isRunning = false;
  /** By when the next round must start. */
  private deadline = Infinity;
  private cancelTimer: (() => void) | null = null;

  /** `run` must not reject. */
  constructor(
    private readonly maxPerRound: number,
    private readonly run: (items: Item[]) => Promise<void>,
  ) {}

  get size(): number {
    return this.items.size;
  }

  get isIdle(): boolean {
    return !this.isRunning && this.items.size === 0;
  }

  /** An item that is in no hurry lets others gather for up to `withinMs`. */
  add(item: Item, withinMs = 0): void {
    this.items.add(item);
    const deadline = withinMs === 0 ? 0 : performance.now() + withinMs;
    if (deadline >= this.deadline) return;
    this.deadline = deadline;
    if (!this.isRunning) this.plan();
  }

  private plan(): void {
    this.cancelTimer?.();
    const start = (): void => void this.runRound();
    const waitMs = this.deadline - performance.now();
    if (waitMs > 0) {
      const timer = setTimeout(start, waitMs);
      this.cancelTimer = () => clearTimeout(timer);
    } else {
      const immediate = setImmediate(start);
      this.cancelTimer = () => clearImmediate(immediate);
    }
  }

  private async runRound(): Promise<void> {
    const round: Item[] = [];
    for (const item of this.items) {
      if (round.length === this.maxPerRound) break;
      round.push(item);
      this.items.delete(item);
    }
    this.deadline = this.items.size > 0 ? 0 : Infinity;

    this.isRunning = true;
    await this.run(round);
    this.isRunning = false;
    if (this.items.size > 0) this.plan();
  }
}
