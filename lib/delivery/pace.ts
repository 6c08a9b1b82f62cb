import { addMs, latest, MINUTE } from '@/lib/values/time';

const MIN_CONNECTIONS = 2;
const MAX_CONNECTIONS = 64;
/** Timers are too coarse to space out single requests at a high rate, so they go in bursts this long. */
const BURST_MS = 50;

/**
 * How fast one endpoint is sent to. Its connections grow with each success and halve with each
 * failure, so a healthy receiver gets many and one that hangs ties up few.
 */
export class Pace {
  connections = MIN_CONNECTIONS;
  ratePerMinute: number | null = null;
  /** Nothing may be sent before this. */
  notBefore: Date | null = null;

  restart(notBefore: Date | null): void {
    this.connections = MIN_CONNECTIONS;
    this.notBefore = notBefore;
  }

  /** How many requests the rate limit lets start at `now`. */
  allowance(now: Date): number {
    if (this.notBefore !== null && this.notBefore > now) return 0;
    if (this.ratePerMinute === null) return Infinity;
    return Math.ceil((this.ratePerMinute * BURST_MS) / MINUTE);
  }

  started(requests: number, now: Date): void {
    if (this.ratePerMinute === null || requests === 0) return;
    this.waitUntil(addMs(now, Math.ceil((requests * MINUTE) / this.ratePerMinute)));
  }

  waitUntil(time: Date): void {
    this.notBefore = latest(time, this.notBefore);
  }

  grow(): void {
    this.connections = Math.min(MAX_CONNECTIONS, this.connections + 1);
  }

  shrink(): void {
    this.connections = Math.max(MIN_CONNECTIONS, Math.floor(this.connections / 2));
  }
}
