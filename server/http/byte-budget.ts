import { tooBusy, type WaitLimit } from '@/lib/platform/wait-limit';

const MAX_WAITERS = 500;

interface Waiter {
  bytes: number;
  limit: WaitLimit;
  resolve: () => void;
  reject: (error: Error) => void;
}

/**
 * Bounds the bytes that requests hold at once. None may take more than half of what is free, so
 * however many large requests wait, a smaller one finds room and passes them.
 */
export class ByteBudget {
  private waiters: Waiter[] = [];

  constructor(private free: number) {}

  /** Rejects with `unavailable`, and has then taken nothing, if no room comes within the limit. */
  async take(bytes: number, limit: WaitLimit): Promise<void> {
    if (this.tryToTake(bytes)) return;
    this.serveWaiters();
    if (this.waiters.length >= MAX_WAITERS) throw tooBusy();
    await limit.wait(
      new Promise<void>((resolve, reject) => this.waiters.push({ bytes, limit, resolve, reject })),
    );
  }

  giveBack(bytes: number): void {
    this.free += bytes;
    if (this.waiters.length > 0) this.serveWaiters();
  }

  private tryToTake(bytes: number): boolean {
    const fits = bytes <= this.free / 2;
    if (fits) this.free -= bytes;
    return fits;
  }

  private serveWaiters(): void {
    const stillWaiting: Waiter[] = [];
    for (const waiter of this.waiters) {
      if (waiter.limit.isOver) waiter.reject(tooBusy());
      else if (this.tryToTake(waiter.bytes)) waiter.resolve();
      else stillWaiting.push(waiter);
    }
    this.waiters = stillWaiting;
  }
}

/** What one request has taken from budgets. */
export class Room {
  private readonly parts: [ByteBudget, number, Promise<void>][] = [];

  constructor(private readonly limit: WaitLimit) {}

  take(budget: ByteBudget, bytes: number): Promise<void> {
    const taking = budget.take(bytes, this.limit);
    this.parts.push([budget, bytes, taking]);
    return taking;
  }

  /** An upload may break off while it still waits for room, which must then be given back too. */
  giveBack(): void {
    for (const [budget, bytes, taking] of this.parts.splice(0)) {
      taking.then(
        () => budget.giveBack(bytes),
        () => undefined,
      );
    }
  }
}
