import type { IncomingMessage } from 'node:http';
import type { Readable, Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { withExactFilter } from '@/lib/filters';
import { Refusal } from '@/lib/values/refusal';
import { SECOND } from '@/lib/values/time';
import { WaitLimit } from '@/lib/platform/wait-limit';
import { ByteBudget, Room } from './byte-budget';

export interface BodyLimit {
  bytes: number;
  label: string;
}

export const MIB = 1024 * 1024;
export const REQUEST_LIMIT: BodyLimit = { bytes: 8 * MIB, label: '8 MiB' };
/** Clients commonly give up after 10 s, and should hear their 503 before that. */
const MAX_WAIT_MS = 8 * SECOND;
/** Parsing takes its time and memory by the number of values, and nobody is answered meanwhile. */
const MAX_PARSED_VALUES = 250_000;
/** A connection's own buffers hold this much anyway, so a body up to this size needs no room. */
const SMALL_BODY_BYTES = 64 * 1024;
/** An upload that holds room may not stall for longer. */
const STALL_MS = 20 * SECOND;

const unpackers = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** In a query an unescaped `+` reads as a space, and people paste times as they are. */
const OFFSET_WITHOUT_PLUS = /^(\d{4}-\d\d-\d\dT[\d:.]+) (\d\d:\d\d)$/i;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** For the large bodies of calls other than publishing, which has room of its own. */
const uploads = new ByteBudget(32 * MIB);

export function waitLimitOf({ socket }: IncomingMessage): WaitLimit {
  return new WaitLimit(MAX_WAIT_MS, () => socket.destroyed);
}

export function pathOf({ url = '/' }: IncomingMessage): string {
  const end = url.indexOf('?');
  return end === -1 ? url : url.slice(0, end);
}

export function bearerToken(request: IncomingMessage): string | undefined {
  return /^Bearer\s+(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

function tooLarge(limit: BodyLimit): Refusal {
  return new Refusal('too_large', `This request may hold up to ${limit.label}.`);
}

/** Some clients put a character set in Content-Encoding, so an unknown one counts as none. */
function unpackerOf({ headers }: IncomingMessage): Transform | undefined {
  const encoding = headers['content-encoding'];
  return encoding === undefined ? undefined : unpackers.get(encoding.toLowerCase())?.();
}

/** Reads the body, unpacked. Past a small size it first awaits `makeRoom`, leaving the rest unread. */
export function readBytes(
  request: IncomingMessage,
  limit: BodyLimit,
  makeRoom?: (bytes: number) => Promise<void>,
): Promise<Buffer> {
  const announced = Number(request.headers['content-length'] ?? limit.bytes);
  if (announced > limit.bytes) return Promise.reject(tooLarge(limit));

  const unpacker = unpackerOf(request);
  const source: Readable = unpacker ? request.pipe(unpacker) : request;
  const chunks: Buffer[] = [];
  let size = 0;

  return new Promise((resolve, reject) => {
    function fail(error: Error): void {
      source.off('data', take).off('end', finish);
      chunks.length = 0;
      request.unpipe();
      unpacker?.destroy();
      reject(error);
    }
    function breakOff(): void {
      fail(new Refusal('invalid_json', 'The connection closed before the whole body arrived.'));
    }
    function take(chunk: Buffer): void {
      const wasSmall = size <= SMALL_BODY_BYTES;
      size += chunk.length;
      chunks.push(chunk);
      if (size > limit.bytes) {
        fail(tooLarge(limit));
      } else if (makeRoom && wasSmall && size > SMALL_BODY_BYTES) {
        source.pause();
        request.setTimeout(STALL_MS, breakOff);
        makeRoom(unpacker ? limit.bytes : announced).then(() => source.resume(), fail);
      }
    }
    function finish(): void {
      resolve(Buffer.concat(chunks.splice(0), size));
    }

    if (request.destroyed) return breakOff();
    source.on('data', take).on('end', finish);
    request.on('error', breakOff);
    unpacker?.on('error', () => {
      fail(
        new Refusal(
          'invalid_json',
          'The body is not compressed in the way that its Content-Encoding says.',
        ),
      );
    });
  });
}

/** Every body is JSON in UTF-8, so Content-Type is not looked at: `curl -d` sends a wrong one. */
export function decodeBody(bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    const message =
      'The body must be JSON in UTF-8. A compressed body needs "Content-Encoding: gzip".';
    throw new Refusal('invalid_json', message);
  }
}

/** No body counts as `{}`. */
async function readText(request: IncomingMessage, limit: BodyLimit): Promise<string> {
  const room = new Room(waitLimitOf(request));
  try {
    const text = decodeBody(await readBytes(request, limit, (size) => room.take(uploads, size)));
    return text.trim() === '' ? '{}' : text;
  } finally {
    room.giveBack();
  }
}

/** Each value follows one of these marks. Those inside strings count too, which spares reading them. */
function refuseTooManyValues(text: string): void {
  const mark = /[[{,]/g;
  for (let count = 0; mark.test(text); count += 1) {
    if (count < MAX_PARSED_VALUES) continue;
    const limit = MAX_PARSED_VALUES.toLocaleString('en');
    throw new Refusal('too_large', `This request may hold up to ${limit} values.`);
  }
}

function parseBody(text: string): unknown {
  refuseTooManyValues(text);
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a credential.
    throw new Refusal('invalid_json', 'The body is not valid JSON.');
  }
}

export async function readJson(request: IncomingMessage, limit = REQUEST_LIMIT): Promise<unknown> {
  return parseBody(await readText(request, limit));
}

/** For a body with an endpoint's settings, whose filter must keep its digits. */
export async function readSettingsJson(request: IncomingMessage): Promise<unknown> {
  const text = await readText(request, REQUEST_LIMIT);
  return withExactFilter(parseBody(text), text);
}

/** Valid JSON as it was written, for a service that keeps its digits and order. */
export async function readJsonText(request: IncomingMessage): Promise<string> {
  const text = await readText(request, REQUEST_LIMIT);
  parseBody(text);
  return text;
}

export function queryPairsOf(request: IncomingMessage): [name: string, value: string][] {
  const pairs = [...new URLSearchParams(request.url?.slice(pathOf(request).length))];
  return pairs.map(([name, value]) => [name, value.trim().replace(OFFSET_WITHOUT_PLUS, '$1+$2')]);
}

/** A misspelt filter would widen a list without a sign, so only the given names are taken. */
export function readQuery(request: IncomingMessage, names: string[]): Record<string, string> {
  const query: Record<string, string> = {};
  for (const [name, value] of queryPairsOf(request)) {
    if (!names.includes(name)) {
      const message = `${name}: is not a parameter of this call, which takes ${names.join(', ')}`;
      throw new Refusal('invalid_request', message, { field: name });
    }
    if (name in query) {
      throw new Refusal('invalid_request', `${name}: is given twice`, { field: name });
    }
    if (value !== '') query[name] = value;
  }
  return query;
}
