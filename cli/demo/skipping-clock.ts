import type { Clock } from '@/lib/platform/clock';

/** Runs at the usual speed but in the past, and can skip ahead as far as the present. */
export class SkippingClock implements Clock {
  constructor(private behindMs: number) {}

  now(): Date {
    return new Date(Date.now() - this.behindMs);
  }

  /** It never goes back. */
  skipTo(time: Date): void {
    this.behindMs = Math.max(0, Math.min(this.behindMs, Date.now() - time.getTime()));
  }
}
