import { z } from 'zod';
import { Refusal } from './refusal';
import { respellTime } from './respell-time';

const NOT_A_TIME = 'must be a time such as 2027-01-01T12:00:00Z, with Z or an offset';
/** A refusal quotes the caller's names, and must not grow with them. */
const MAX_QUOTED_NAME = 100;

/** PostgreSQL cannot store NUL, and UTF-8 has no spelling for half a surrogate pair. */
export function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

export function toStorable(text: string): string {
  return text.replaceAll('\0', '\uFFFD').toWellFormed();
}

export const storableText = z.string().refine(isStorable, 'must not contain NUL or broken Unicode');

/** RFC 3339 with any offset, or a near spelling that names the same moment beyond doubt. */
export const timeInput = z
  .string(NOT_A_TIME)
  .overwrite(respellTime)
  .pipe(z.iso.datetime({ offset: true, error: NOT_A_TIME }))
  .transform((text) => new Date(text))
  .refine((time) => time.getTime() >= 0, 'must not be before 1970')
  .refine((time) => time.getUTCFullYear() <= 9999, 'must not be after the year 9999')
  .meta({ format: 'date-time' });

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return 'is not a known field';
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is missing';
  return issue.expected === 'object' && !issue.path?.length
    ? 'A JSON object is needed.'
    : undefined;
}

function pathOf(issue: z.core.$ZodIssue): string[] {
  const unknownName = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  return [...issue.path, ...unknownName].map((name) => String(name).slice(0, MAX_QUOTED_NAME));
}

/**
 * Parses a caller's input, or refuses it naming the first field at fault. A custom issue may
 * carry `params: { reason }` to choose the dashboard's message.
 */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const result = schema.safeParse(input, { error: wordIssue });
  if (result.success) return result.data;

  const [issue] = result.error.issues;
  const path = issue === undefined ? [] : pathOf(issue);
  const message = [path.join('.'), issue?.message].filter(Boolean).join(': ');
  const reason: unknown = issue?.code === 'custom' ? issue.params?.reason : undefined;
  throw new Refusal('invalid_request', message, {
    field: path[0],
    reason: typeof reason === 'string' ? reason : undefined,
  });
}
