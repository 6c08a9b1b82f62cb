import { MAX_REQUEST_BYTES, type Entry } from './entry.js';
import { PostbodeError } from './error.js';
import { retryDelayMs, sendBulk, type Server } from './transport.js';

const MAX_BULK_EVENTS = 1000;

export interface OutboxSettings {
  server: Server;
  holdMs: number;
  maxBytes: number;
  giveUp(entry: Entry, error: PostbodeError): void;
  reportOutage(error: PostbodeError): void;
}

interface Held extends Entry {
  dueAt: number;
  /** Called when it has been answered for, or given up. */
  followers?: (() => void)[];
}

/** Holds entries and sends them in order, one request at a time. */
export class Outbox {
  readonly #settings: OutboxSettings;
  readonly #stop = new AbortController();
  /** An entry stays here until the server has answered for it. */
  readonly #entries: Held[] = [];
  #bytes = 0;
  #bulkBytes = MAX_REQUEST_BYTES;
  #failures = 0;
  #lastOutage: PostbodeError | undefined;
  #isClosing = false;
  #sending: Promise<void> | null = null;
  #wake: () => void = () => {};

  constructor(settings: OutboxSettings) {
    this.#settings = settings;
  }

  add(entry: Entry): void {
    const { maxBytes, holdMs, giveUp } = this.#settings;
    if (this.#stop.signal.aborted) {
      giveUp(entry, new PostbodeError('closed', 'The client is closed.'));
    } else if (this.#bytes + entry.bytes > maxBytes) {
      const message = `The buffer of ${maxBytes} bytes is full.`;
      giveUp(entry, new PostbodeError('buffer_full', message, { cause: this.#lastOutage }));
    } else {
      this.#entries.push({ ...entry, dueAt: performance.now() + holdMs });
      this.#bytes += entry.bytes;
      this.#sending ??= this.#sendAll();
      if (this.#failures === 0 && this.#shouldHurry()) this.#wake();
    }
  }

  /** Hurries what is held of the entry's line, and resolves when that has gone. */
  async makeWayFor({ line }: Entry, signal: AbortSignal): Promise<void> {
    const index = line === null ? -1 : this.#entries.findLastIndex((held) => held.line === line);
    const last = this.#entries[index];
    if (last === undefined) return;

    for (const held of this.#entries.slice(0, index + 1)) held.dueAt = 0;
    if (this.#failures === 0) this.#wake();
    await new Promise<void>((resolve, reject) => {
      (last.followers ??= []).push(resolve);
      signal.addEventListener('abort', () => {
        const message = 'An earlier event with this ordering_key is still held.';
        reject(new PostbodeError('unreachable', message, { cause: this.#lastOutage }));
      });
    });
  }

  async close(timeoutMs: number): Promise<void> {
    const deadline = setTimeout(() => {
      this.#stop.abort();
      this.#wake();
    }, timeoutMs);
    this.#isClosing = true;
    this.#wake();
    while (this.#sending !== null) await this.#sending;
    clearTimeout(deadline);
    this.#stop.abort();

    const message = 'The client closed before Postbode had confirmed the event.';
    const error = new PostbodeError('closed', message, { cause: this.#lastOutage });
    for (const entry of this.#remove(this.#entries.length)) this.#settings.giveUp(entry, error);
  }

  #shouldHurry(): boolean {
    const plenty = Math.min(this.#bulkBytes, this.#settings.maxBytes / 2);
    return this.#isClosing || this.#entries.length >= MAX_BULK_EVENTS || this.#bytes >= plenty;
  }

  /** Its timer keeps the process alive, so that a script does not exit with events unsent. */
  #sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(ms, 0));
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async #sendAll(): Promise<void> {
    // The caller's own request goes first.
    await this.#sleep(0);
    for (let oldest = this.#entries[0]; oldest !== undefined; oldest = this.#entries[0]) {
      const holdMs = oldest.dueAt - performance.now();
      if (holdMs > 0 && !this.#shouldHurry()) await this.#sleep(holdMs);
      if (this.#stop.signal.aborted) break;
      await this.#sendBulk();
    }
    this.#sending = null;
  }

  #nextBulk(): Entry[] {
    let bytes = 0;
    return this.#entries.slice(0, MAX_BULK_EVENTS).filter((entry, index) => {
      bytes += entry.bytes;
      return index === 0 || bytes <= this.#bulkBytes;
    });
  }

  #remove(count: number): Entry[] {
    const removed = this.#entries.splice(0, count);
    for (const { bytes, followers = [] } of removed) {
      this.#bytes -= bytes;
      for (const follow of followers) follow();
    }
    return removed;
  }

  async #sendBulk(): Promise<void> {
    const bulk = this.#nextBulk();
    const reply = await sendBulk(this.#settings.server, bulk, this.#stop.signal);
    if (reply.kind === 'outage') return this.#waitOut(reply.error, reply.retryAfterMs);

    this.#failures = 0;
    this.#lastOutage = undefined;
    if (reply.kind === 'too_large' && bulk.length > 1) {
      this.#bulkBytes = bulk.reduce((sum, entry) => sum + entry.bytes, 0) / 2;
      return;
    }
    this.#remove(bulk.length).forEach((entry, index) => {
      const result = reply.kind === 'too_large' ? reply.error : reply.results[index];
      if (result instanceof PostbodeError) this.#settings.giveUp(entry, result);
    });
  }

  async #waitOut(error: PostbodeError, retryAfterMs: number): Promise<void> {
    if (this.#stop.signal.aborted) return;
    this.#failures += 1;
    this.#lastOutage = error;
    if (this.#failures === 1) this.#settings.reportOutage(error);
    // While closing there is no time to back off.
    await this.#sleep(
      this.#isClosing ? retryDelayMs(1, 0) : retryDelayMs(this.#failures, retryAfterMs),
    );
  }
}
