// How much may be under way: at one endpoint (`Pace`), and in the whole worker (`Limiter`). Which
// request gets a connection, and when another is opened, is the sender's business.
import { MINUTE } from '@/lib/values/time';

const MIN_WINDOW = 2;
const MAX_WINDOW = 64;
/** Timers are too coarse to space out single requests at a high rate, so they go in bursts this long. */
const BURST_MS = 50;

/**
 * How fast one endpoint is sent to. Its window, the requests that it may have at once, grows with
 * each success and halves with each failure, so a healthy receiver gets many and one that hangs
 * ties up few. Times are in milliseconds.
 */
export class Pace {
  ratePerMinute: number | null = null;
  private width = MIN_WINDOW;
  /** A receiver that has once asked for a wait is not rushed again. */
  private isCautious = false;
  private rateAllowsAt = 0;
  private waitEndsAt = 0;

  get window(): number {
    return Math.floor(this.width);
  }

  /** It has taken more than it has refused, so what is read ahead for it will soon go out. */
  get isFlowing(): boolean {
    return this.width > MIN_WINDOW && this.ratePerMinute === null;
  }

  /** Nothing may be sent before this. */
  get notBefore(): number {
    return Math.max(Math.ceil(this.rateAllowsAt), this.waitEndsAt);
  }

  /** How many requests the rate limit lets start together. */
  get burst(): number {
    if (this.ratePerMinute === null) return Infinity;
    return Math.ceil((this.ratePerMinute * BURST_MS) / MINUTE);
  }

  restart(ratePerMinute: number | null, notBefore: number): void {
    this.ratePerMinute = ratePerMinute;
    this.width = MIN_WINDOW;
    this.isCautious = false;
    this.rateAllowsAt = ratePerMinute === null ? 0 : notBefore;
    this.waitEndsAt = ratePerMinute === null ? notBefore : 0;
  }

  started(now: number): void {
    if (this.ratePerMinute === null) return;
    const interval = MINUTE / this.ratePerMinute;
    this.rateAllowsAt = Math.max(this.rateAllowsAt, now - (this.burst - 1) * interval) + interval;
  }

  succeeded(): void {
    const step = this.isCautious ? 1 / this.width : 1;
    this.width = Math.min(MAX_WINDOW, this.width + step);
  }

  failed(): void {
    this.width = Math.max(Math.min(MIN_WINDOW, this.width), this.width / 2);
  }

  /** The receiver has asked for a wait. After it, sending starts again with one request. */
  backOff(until: number): void {
    this.width = 1;
    this.isCautious = true;
    this.waitUntil(until);
  }

  waitUntil(time: number): void {
    this.waitEndsAt = Math.max(this.waitEndsAt, time);
  }

  endWait(): void {
    this.waitEndsAt = 0;
  }
}

/** What came of an endpoint's last attempt. */
export type Standing = 'answers' | 'untried' | 'silent';

export interface Portion {
  deliveries: number;
  bytes: number;
}

const SHARED: Portion = { deliveries: 4096, bytes: 64 * 1024 * 1024 };
const BYTES_PER_ENDPOINT = 8 * 1024 * 1024;
/** An endpoint with nothing under way may go past the shared bounds with one small delivery. */
const SMALL_BYTES = 8 * 1024;
const MAX_DELIVERIES = 8192;
/** Endpoints that hang keep what they get until their timeout, so they never get all of it. */
const PARTS: Record<Standing, number> = { answers: 1, untried: 0.75, silent: 0.5 };

/** Bounds the deliveries whose bodies are in memory, from before they are read until they are sent. */
export class Limiter {
  private readonly used: Portion = { deliveries: 0, bytes: 0 };
  private readonly usedBy = new Map<object, Portion>();

  /**
   * Reserves as much of `count` deliveries of about `size` bytes as is fair, and returns that. Null
   * if not even one fits. `rivals` is the number of others that are asking.
   */
  reserve(
    owner: { standing: Standing },
    { count, size, rivals }: { count: number; size: number; rivals: number },
  ): Portion | null {
    const part = PARTS[owner.standing];
    const own = this.usedBy.get(owner) ?? { deliveries: 0, bytes: 0 };
    const sharers = this.usedBy.size + rivals + 1;
    const freeBytes = SHARED.bytes * part - this.used.bytes;
    const byteShare = Math.min(BYTES_PER_ENDPOINT, SHARED.bytes / sharers) - own.bytes;

    // Twice the size, as the next bodies may well be larger than the last.
    let bytes = Math.min(Math.max(2 * count * size, SMALL_BYTES), freeBytes, byteShare);
    let deliveries = Math.min(
      count,
      Math.floor(SHARED.deliveries * part) - this.used.deliveries,
      Math.max(MIN_WINDOW, Math.floor(SHARED.deliveries / sharers)) - own.deliveries,
    );
    if (deliveries < 1 || bytes < size) {
      const fits = size <= Math.max(SMALL_BYTES, freeBytes);
      if (own.deliveries > 0 || !fits || this.used.deliveries >= MAX_DELIVERIES * part) return null;
      deliveries = 1;
      bytes = Math.max(size, SMALL_BYTES);
    }

    const portion = { deliveries, bytes: Math.floor(bytes) };
    this.add(owner, portion.deliveries, portion.bytes);
    return portion;
  }

  /** Negative numbers give back. */
  add(owner: object, deliveries: number, bytes: number): void {
    const own = this.usedBy.get(owner) ?? { deliveries: 0, bytes: 0 };
    own.deliveries += deliveries;
    own.bytes += bytes;
    this.used.deliveries += deliveries;
    this.used.bytes += bytes;
    if (own.deliveries === 0) this.usedBy.delete(owner);
    else this.usedBy.set(owner, own);
  }
}
