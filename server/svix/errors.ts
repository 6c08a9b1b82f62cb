// Our refusals, with the statuses and bodies that Svix's clients expect.
import type { Logger } from '@/lib/platform/logger';
import { refusalStatus, type Refusal, type RefusalCode } from '@/lib/values/refusal';
import { jsonAnswer, type Answer } from '../http/answer';
import { FAULT_MESSAGE, refusalAnswer, toRefusal } from '../http/problem';

/** A "no" that is already in Svix's terms. */
class SvixError extends Error {
  constructor(readonly answer: Answer) {
    super(answer.content?.text);
  }
}

export function svixError(status: number, code: string, detail: string): SvixError {
  return new SvixError(jsonAnswer(status, { code, detail }));
}

export function invalid(place: string[], msg: string): SvixError {
  return new SvixError(jsonAnswer(422, { detail: [{ loc: place, msg, type: 'value_error' }] }));
}

export function invalidIterator(): SvixError {
  return invalid(['query', 'iterator'], 'iterator: is not one of this list');
}

const svixCodes: Partial<Record<RefusalCode, [status: number, code: string]>> = {
  unauthorized: [401, 'authentication_failed'],
  forbidden: [403, 'insufficient access'],
  idempotency_conflict: [409, 'conflict'],
  too_large: [413, 'payload_too_large'],
  too_many_secrets: [400, 'limit_reached'],
  unknown_organization: [404, 'not_found'],
};

const svixFields = new Map([
  ['data', 'payload'],
  ['type', 'eventType'],
  ['event_type', 'eventType'],
  ['event_types', 'eventTypes'],
  ['external_id', 'uid'],
  ['from', 'since'],
  ['to', 'until'],
  ['schema', 'schemas'],
  ['overlap_seconds', 'gracePeriodSeconds'],
]);

export function inSvixTerms(refusal: Refusal, place: 'body' | 'query' = 'body'): SvixError {
  const { field } = refusal.details;
  const svixField = field && (svixFields.get(field) ?? field);
  const isNamed = field !== undefined && refusal.message.startsWith(field);
  const detail = isNamed ? svixField + refusal.message.slice(field.length) : refusal.message;

  const [status, code] = svixCodes[refusal.code] ?? [refusalStatus[refusal.code], refusal.code];
  if (status === 422 || code === 'invalid_json') {
    return invalid(svixField ? [place, svixField] : [place], detail);
  }
  const { headers } = refusalAnswer(refusal);
  return new SvixError({ ...svixError(status, code, detail).answer, headers });
}

export function svixErrorAnswer(log: Logger, error: unknown): Answer {
  if (error instanceof SvixError) return error.answer;
  const refusal = toRefusal(log, error);
  return (refusal ? inSvixTerms(refusal) : svixError(500, 'server_error', FAULT_MESSAGE)).answer;
}
