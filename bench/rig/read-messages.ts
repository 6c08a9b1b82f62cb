// The least of HTTP/1.1 that the load and the receiver need. They share the cores with what is
// measured, and node:http would take several times as much of them.
import type { Socket } from 'node:net';

const END_OF_HEAD = '\r\n\r\n';
const LAST_CHUNK = '\r\n0\r\n\r\n';

/** Returns -1 while the end of a chunked body has not come. */
function endOfBody(head: string, bytes: Buffer, start: number): number {
  const length = /\ncontent-length: *(\d+)/i.exec(head)?.[1];
  if (length !== undefined) return start + Number(length);
  const lastChunk = bytes.indexOf(LAST_CHUNK, start - 2);
  return lastChunk < 0 ? -1 : lastChunk + LAST_CHUNK.length;
}

/** Calls back for each request or answer, of which one may be under way at a time. */
export function readMessages(
  socket: Socket,
  onMessage: (head: string, body: Buffer) => void,
): void {
  let unfinished: Buffer | null = null;
  socket.on('data', (chunk: Buffer) => {
    const bytes = unfinished === null ? chunk : Buffer.concat([unfinished, chunk]);
    unfinished = bytes;
    const headLength = bytes.indexOf(END_OF_HEAD);
    if (headLength < 0) return;

    const head = bytes.toString('latin1', 0, headLength);
    const start = headLength + END_OF_HEAD.length;
    const end = endOfBody(head, bytes, start);
    if (end < 0 || end > bytes.length) return;
    unfinished = null;
    onMessage(head, bytes.subarray(start, end));
  });
}
