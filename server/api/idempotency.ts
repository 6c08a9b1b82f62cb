// The header Idempotency-Key, with which a call can be sent again after a lost answer.
import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { holdRequest } from '@/lib/access';
import { hashToken } from '@/lib/platform/encryption';
import { idempotencyKeyInput } from '@/lib/publishing';
import type { FromForm } from '@/lib/values/edit';
import { isObject } from '@/lib/values/is-object';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { bearerToken, readJson } from '../http/request';
import type { Call } from './route';

/** Node reads a header as Latin-1, and most clients write UTF-8. The IETF's draft adds quotes. */
export function idempotencyKeyOf({ headers }: IncomingMessage): string | undefined {
  const header = headers['idempotency-key'];
  if (typeof header !== 'string') return undefined;
  const bytes = Buffer.from(header, 'latin1');
  const text = isUtf8(bytes) ? bytes.toString() : header;
  return /^"(.*)"$/.exec(text)?.[1]?.replace(/\\(["\\])/g, '$1') ?? text;
}

export function keyHeader(description: string): z.ZodObject {
  return z.object({ 'Idempotency-Key': idempotencyKeyInput.optional().describe(description) });
}

export const repeatHeader = keyHeader(
  'If you repeat the call with this key within a day, you get the first result and nothing new is created.',
);

function byName([first]: [string, unknown], [second]: [string, unknown]): number {
  return first < second ? -1 : 1;
}

/** The same for the same members in another order, as some languages shuffle them. */
function fingerprintOf(input: unknown): string {
  const inOrder = (_name: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(byName)) : value;
  return hashToken(JSON.stringify(input, inOrder));
}

/**
 * Reads the body and calls `make`, with a request id if the call has the header. A call that is
 * refused leaves its key unused.
 */
export async function makeOnce<Made>(
  { ctx, actor, request, params }: Call,
  schema: z.ZodType,
  make: (input: unknown, form: FromForm) => Promise<Made>,
  read: (request: IncomingMessage) => Promise<unknown> = readJson,
): Promise<Made> {
  const key = idempotencyKeyOf(request);
  parseInput(repeatHeader, { 'Idempotency-Key': key });
  const input = await read(request);
  if (key === undefined) return make(input, {});

  // The caller's key may be easy to guess, and a secret is kept under it. The API key is not.
  const callId = hashToken(JSON.stringify([bearerToken(request), params, key]));
  const fingerprint = fingerprintOf(parseInput(schema, input));
  const use = { actor, requestId: callId, about: ['body'] };

  const { earlier } = await ctx.db.$transaction((tx) => holdRequest<string>(ctx, tx, use));
  if (earlier !== undefined && earlier !== fingerprint) {
    const message = 'Idempotency-Key: was used with another body. Give each call a key of its own.';
    throw new Refusal('idempotency_conflict', message, { field: 'Idempotency-Key' });
  }

  // With the body in it, so that a call that races another is never taken for its correction.
  const made = await make(input, { requestId: hashToken(callId + fingerprint), isFinal: true });
  if (earlier === undefined) {
    await ctx.db.$transaction(async (tx) =>
      (await holdRequest(ctx, tx, use)).remember(fingerprint),
    );
  }
  return made;
}
