// A worker may send what it has read ahead only while it knows that nothing has been withdrawn
// since. Every read brings the count of withdrawals, and so renews that knowledge for all lanes at
// no cost. A withdrawal answers only after a lease has run out, so it needs no word from a worker,
// which may be frozen or deaf.
import type { Context } from '@/lib/context';
import { readWithdrawalCount } from '../store/withdrawals';

export class Lease {
  private count = 0;
  /** From `performance.now()`: when the latest statement that gave the count was sent. */
  private askedAt = -Infinity;

  constructor(private readonly ctx: Context) {}

  /** Whether something that was read with this count may still be sent. */
  covers(count: number): boolean {
    return count === this.count && performance.now() - this.askedAt < this.ctx.config.readAheadMs;
  }

  /** A read that was slow would otherwise come with its lease used up, and be repeated for ever. */
  async renew(count: number, askedAt: number): Promise<void> {
    this.count = count;
    this.askedAt = askedAt;
    const now = performance.now();
    if (now - askedAt < this.ctx.config.readAheadMs / 2) return;
    this.count = await readWithdrawalCount(this.ctx.prepared);
    this.askedAt = now;
  }
}
