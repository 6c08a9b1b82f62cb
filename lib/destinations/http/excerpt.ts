import { constants, unzipSync } from 'node:zlib';
import { KEPT_BYTES, type Answer } from './answer';
import { mask } from './mask';

const EXCERPT_BYTES = 2048;
const CONTROL_CHARACTERS = /[^\P{Cc}\t\n\r]/gu;

/** We ask for no compression, but some servers always use it. Null if it cannot be undone. */
function decompress(body: Buffer): Buffer | null {
  try {
    // Deflate expands about a thousandfold at most, so the kept bytes bound the work.
    return unzipSync(body, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return null;
  }
}

function cutToBytes(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(limit));
  return text.slice(0, read);
}

/** The start of an answer as text that can be stored, and shown to those who may not see the URL. */
export function excerptOf(answer: Answer, secrets: readonly string[]): string | null {
  const isCompressed = /^(x-gzip|gzip|deflate|br|zstd)$/i.test(
    answer.headers['content-encoding'] ?? '',
  );
  const body = isCompressed && answer.body.length > 0 ? decompress(answer.body) : answer.body;
  if (body === null) return '[a compressed answer]';

  // NUL goes before masking, or an echo in UTF-16 would pass.
  const bytes = body.toString('latin1', 0, KEPT_BYTES).replaceAll('\0', '');
  const masked = mask(bytes, secrets, answer.isCut || body.length > KEPT_BYTES);
  const text = Buffer.from(masked, 'latin1').toString().replace(CONTROL_CHARACTERS, '\uFFFD');
  return cutToBytes(text, EXCERPT_BYTES) || null;
}
