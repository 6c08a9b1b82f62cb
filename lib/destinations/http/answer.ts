// What a receiver answered. The status alone decides, so it counts even if what follows is broken
// or endless. undici gives up on such answers, which is why their first bytes are kept here too.
import { constants, unzipSync } from 'node:zlib';
import { mask } from './mask';

export const MAX_HEADER_BYTES = 64 * 1024;
const EXCERPT_BYTES = 2048;
/** Twice the excerpt, as masking shortens the text. */
const KEPT_BYTES = 2 * EXCERPT_BYTES;
/** Reading this much of a body is cheaper than the new connection that cutting it off costs. */
const DRAINED_BYTES = 64 * 1024;

const FINAL_STATUS = /^\s*HTTP\/1\.[01] (101|[2-9]\d\d)\s/;
const CONTINUE_STATUS = /^\s*HTTP\/1\.[01] 100/;
const INTERIM_ANSWER = /^\s*HTTP\/1\.[01] 1(?!01)\d\d.*?\n\r?\n/s;
const CONTROL_CHARACTERS = /[^\P{Cc}\t\n\r]/gu;
/** Discord's header is rounded, and its body has the fraction. */
const RETRY_AFTER_MEMBER = /"retry_after"\s*:\s*(\d+(?:\.\d+)?)/;

/** We ask for no compression, but some servers always use it. Null if it cannot be undone. */
function decompress(body: Buffer): Buffer | null {
  try {
    // Deflate expands about a thousandfold at most, so the start of a body always fits.
    const maxOutputLength = 2000 * KEPT_BYTES;
    return unzipSync(body, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength });
  } catch {
    return null;
  }
}

function cutToBytes(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(limit));
  return text.slice(0, read);
}

/** Counted from the answer's own `Date`, so that the two clocks need not agree. */
function secondsUntil(httpDate: string, sentDate: string): number | null {
  // The oldest of HTTP's three formats names no zone. The test keeps Date.parse from guessing.
  if (!/^[A-Za-z]{3}.* \d\d:\d\d:\d\d /.test(httpDate)) return null;
  const until = Date.parse(httpDate.endsWith('GMT') ? httpDate : `${httpDate} GMT`);
  const now = Date.parse(sentDate) || Date.now();
  return Number.isNaN(until) ? null : Math.max(0, (until - now) / 1000);
}

export class Answer {
  /** When the latest bytes up to the headers' end came, by `performance.now()`. */
  at: number | null = null;
  /** Set once undici has accepted the headers. */
  parsedStatus: number | null = null;
  isComplete = false;

  /** The first bytes after any interim answers, one to a character. */
  private head = '';
  private readonly chunks: Buffer[] = [];
  private size = 0;

  get status(): number | null {
    return this.parsedStatus ?? (Number(FINAL_STATUS.exec(this.head)?.[1]) || null);
  }

  get isTooLarge(): boolean {
    return this.size > DRAINED_BYTES;
  }

  /** undici refuses a `100 Continue` but skips other interim answers, so it is made a 102. */
  addRawBytes(bytes: Buffer): void {
    if (this.parsedStatus !== null || this.head.length > MAX_HEADER_BYTES) return;
    this.at = performance.now();
    this.head += bytes.toString('latin1');

    for (;;) {
      const statusEnd = CONTINUE_STATUS.exec(this.head)?.[0].length ?? -Infinity;
      const lastDigit = bytes.length - this.head.length + statusEnd - 1;
      if (lastDigit >= 0) bytes.write('2', lastDigit);

      const interim = INTERIM_ANSWER.exec(this.head);
      if (interim === null) return;
      this.head = this.head.slice(interim[0].length);
    }
  }

  addBody(chunk: Buffer): void {
    if (!this.isTooLarge) this.chunks.push(chunk);
    this.size += chunk.length;
  }

  /** The wait that a 429 or 503 asks for. */
  retryAfterSeconds(): number | null {
    const { status } = this;
    if (status !== 429 && status !== 503) return null;

    const header = this.header(/\nretry-after[ \t]*:(.*)/i);
    const fromHeader = /^\d+(\.\d+)?$/.test(header)
      ? Number(header)
      : secondsUntil(header, this.header(/\ndate[ \t]*:(.*)/i));
    const text = this.parsedStatus === null ? this.head : this.body().toString();
    const member = status === 429 ? RETRY_AFTER_MEMBER.exec(text)?.[1] : undefined;
    if (member === undefined) return fromHeader;
    return Math.max(Number(member), fromHeader ?? 0);
  }

  /** The body's start as text that can be stored, and shown to those who may not see the URL. */
  excerpt(endpoint: { readonly secrets: readonly string[] }): string | null {
    if (this.size === 0) return null;
    const body = this.decoded(this.body());
    if (body === null) return '[a compressed answer]';

    // NUL goes before masking, or an echo in UTF-16 would pass.
    const bytes = body.toString('latin1', 0, KEPT_BYTES).replaceAll('\0', '');
    const isCut = !this.isComplete || Math.max(this.size, body.length) > KEPT_BYTES;
    const masked = mask(bytes, endpoint.secrets, isCut);
    const text = Buffer.from(masked, 'latin1').toString().replace(CONTROL_CHARACTERS, '\uFFFD');
    return cutToBytes(text, EXCERPT_BYTES) || null;
  }

  /** The whole body, unmasked, or as much of it as was read. */
  text(): string {
    return this.decoded(Buffer.concat(this.chunks))?.toString() ?? '';
  }

  private decoded(body: Buffer): Buffer | null {
    const encoding = this.header(/\ncontent-encoding:(.*)/i);
    return /^(x-gzip|gzip|deflate|br|zstd)$/i.test(encoding) ? decompress(body) : body;
  }

  private body(): Buffer {
    return Buffer.concat(this.chunks, Math.min(this.size, KEPT_BYTES));
  }

  /** The first such header's value, or an empty string. */
  private header(pattern: RegExp): string {
    const match = pattern.exec(this.head);
    if (match === null || /\n\r?\n/.test(this.head.slice(0, match.index + 1))) return '';
    return match[1]?.trim() ?? '';
  }
}
