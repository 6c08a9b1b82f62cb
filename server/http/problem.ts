import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { isRefusal, Refusal, refusalStatus, type RefusalCode } from '@/lib/values/refusal';
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import type { Logger } from '@/lib/platform/logger';
import type { Answer } from './answer';

const RETRY_AFTER_OUTAGE_SECONDS = 2;

export const problemCode = z.enum([
  ...(Object.keys(refusalStatus) as RefusalCode[]),
  'internal_error',
]);

/** RFC 9457. Without a `type`, it asks for the title to be that of the status. */
export const problemResource = z
  .object({
    type: z.literal('about:blank'),
    title: z.string(),
    status: z.int(),
    code: problemCode.describe('This code never changes, so compare it instead of the text.'),
    detail: z.string().describe('The cause, in plain words.'),
    field: z.string().optional().describe('The input at fault.'),
  })
  .meta({ id: 'Problem' });

export type Problem = z.infer<typeof problemResource>;

function toAnswer(
  problem: Omit<Problem, 'type' | 'title'>,
  headers: Record<string, string> = {},
): Answer {
  const { status } = problem;
  const text = JSON.stringify({ type: 'about:blank', title: STATUS_CODES[status], ...problem });
  return { status, headers, content: { type: 'application/problem+json', text } };
}

export function refusalAnswer({ code, message, details }: Refusal): Answer {
  const headers: Record<string, string> = {};
  if (code === 'unauthorized') headers['WWW-Authenticate'] = 'Bearer';
  const retryAfter =
    details.retryAfterSeconds ?? (code === 'unavailable' ? RETRY_AFTER_OUTAGE_SECONDS : undefined);
  if (retryAfter !== undefined) headers['Retry-After'] = String(retryAfter);

  const status = refusalStatus[code];
  return toAnswer({ status, code, detail: message, field: details.field }, headers);
}

export function methodNotAllowed(allowed: string[]): Answer {
  const methods = allowed.join(', ');
  const answer = refusalAnswer(new Refusal('method_not_allowed', `This path takes ${methods}.`));
  return { ...answer, headers: { Allow: methods } };
}

/** What the caller may hear of an error. Null for a fault of ours, which goes to the log instead. */
export function toRefusal(log: Logger, error: unknown): Refusal | null {
  if (isRefusal(error)) return error;
  if (isDatabaseOutage(error)) {
    log.warn({ err: error }, 'A request found the database away');
    return new Refusal('unavailable', 'The database cannot be reached. Try again in a moment.');
  }
  log.error({ err: error }, 'A request failed');
  return null;
}

export const FAULT_MESSAGE = "Something went wrong on our side. The server's log has the cause.";

export function errorAnswer(log: Logger, error: unknown): Answer {
  const refusal = toRefusal(log, error);
  if (refusal !== null) return refusalAnswer(refusal);
  return toAnswer({ status: 500, code: 'internal_error', detail: FAULT_MESSAGE });
}
