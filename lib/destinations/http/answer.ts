import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';

/** Twice the excerpt, as masking shortens the text. */
export const KEPT_BYTES = 4096;
/** Reading this much of a body is cheaper than the new connection that cutting it off costs. */
const DRAINED_BYTES = 64 * 1024;
const BODY_WAIT_MS = 500;

export interface Answer {
  status: number;
  /** When the status came, by `performance.now()`. */
  at: number;
  headers: IncomingHttpHeaders;
  /** The start of the body. */
  body: Buffer;
  isCut: boolean;
}

/**
 * Calls `done` once: when the body has ended or broken off, or has proved too large or too slow.
 * If `response.complete` is then false, the caller must close the connection.
 */
export function readAnswer(response: IncomingMessage, done: (answer: Answer) => void): void {
  const at = performance.now();
  const chunks: Buffer[] = [];
  let size = 0;
  let isDone = false;
  const patience = setTimeout(finish, BODY_WAIT_MS);

  function finish(): void {
    if (isDone) return;
    isDone = true;
    clearTimeout(patience);
    done({
      status: response.statusCode ?? 0,
      at,
      headers: response.headers,
      body: Buffer.concat(chunks, Math.min(size, KEPT_BYTES)),
      isCut: size > KEPT_BYTES || !response.complete,
    });
  }

  response.on('data', (chunk: Buffer) => {
    if (size < KEPT_BYTES) chunks.push(chunk);
    size += chunk.length;
    if (size > DRAINED_BYTES) finish();
  });
  response.on('close', finish);
}

/** The status alone decides, so it counts even if the headers after it are broken or endless. */
export function answerOfStatusLine(bytes: Buffer, at: number): Answer | null {
  const status = /^HTTP\/1\.[01] (101|[2-9]\d\d)\s/.exec(bytes.toString('latin1', 0, 16))?.[1];
  if (status === undefined) return null;
  return { status: Number(status), at, headers: {}, body: Buffer.alloc(0), isCut: true };
}
