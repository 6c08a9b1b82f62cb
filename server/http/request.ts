import type { IncomingMessage } from 'node:http';
import getRawBody from 'raw-body';
import { Refusal } from '@/lib/values/refusal';

export interface BodyLimit {
  bytes: number;
  label: string;
}

const USUAL_LIMIT: BodyLimit = { bytes: 8 * 1024 * 1024, label: '8 MiB' };

/** In a query an unescaped `+` reads as a space, and people paste times as they are. */
const OFFSET_WITHOUT_PLUS = /^(\d{4}-\d\d-\d\dT[\d:.]+) (\d\d:\d\d)$/i;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function pathOf({ url = '/' }: IncomingMessage): string {
  const end = url.indexOf('?');
  return end === -1 ? url : url.slice(0, end);
}

export function bearerToken(request: IncomingMessage): string | undefined {
  return /^Bearer\s+(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

async function readBytes(request: IncomingMessage, limit: BodyLimit): Promise<Buffer> {
  try {
    const length = request.headers['content-length'];
    return await getRawBody(request, { length, limit: limit.bytes });
  } catch (error) {
    throw (error as getRawBody.RawBodyError).type === 'entity.too.large'
      ? new Refusal('too_large', `This request may hold up to ${limit.label}.`)
      : new Refusal('invalid_json', 'The body broke off.');
  }
}

/** Every body is JSON in UTF-8, so Content-Type is not looked at: `curl -d` sends a wrong one. */
export async function readText(request: IncomingMessage, limit = USUAL_LIMIT): Promise<string> {
  const bytes = await readBytes(request, limit);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Refusal('invalid_json', 'The body must be JSON in UTF-8, and not compressed.');
  }
}

/** No body counts as `{}`. */
export async function readJson(request: IncomingMessage, limit = USUAL_LIMIT): Promise<unknown> {
  const text = await readText(request, limit);
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a credential.
    throw new Refusal('invalid_json', 'The body is not valid JSON.');
  }
}

/** A misspelt filter would widen a list without a sign, so only the given names are taken. */
export function readQuery(request: IncomingMessage, names: string[]): Record<string, string> {
  const query: Record<string, string> = {};
  for (const [name, value] of new URLSearchParams(request.url?.slice(pathOf(request).length))) {
    if (!names.includes(name)) {
      const message = `${name}: is not a parameter of this call, which takes ${names.join(', ')}`;
      throw new Refusal('invalid_request', message, { field: name });
    }
    if (name in query) {
      throw new Refusal('invalid_request', `${name}: is given twice`, { field: name });
    }
    if (value.trim() !== '') query[name] = value.trim().replace(OFFSET_WITHOUT_PLUS, '$1+$2');
  }
  return query;
}
