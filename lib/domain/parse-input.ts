import { z } from 'zod';
import { Refusal } from './refusal';

/** PostgreSQL cannot store NUL, and UTF-8 has no spelling for half a surrogate pair. */
export function isStorable(text: string): boolean {
  return !text.includes('\0') && text.isWellFormed();
}

export const storableText = z.string().refine(isStorable, 'must not contain NUL or broken Unicode');

/** RFC 3339 with any offset. It allows `t` and `z` in lower case, and a space between date and time. */
export const timeInput = z
  .string()
  .overwrite((text) => text.trim().toUpperCase().replace(' ', 'T'))
  .pipe(z.iso.datetime({ offset: true, error: 'must be a time such as 2027-01-01T12:00:00Z' }))
  .transform((text) => new Date(text))
  .refine((time) => time.getTime() >= 0, 'must not be before 1970')
  .refine((time) => time.getUTCFullYear() <= 9999, 'must not be after the year 9999');

/**
 * Parses a caller's input, or refuses it naming the first field at fault. A custom issue may
 * carry `params: { reason }` to choose the dashboard's message.
 */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;

  const [issue] = result.error.issues;
  const path = issue?.path.map(String) ?? [];
  const message = [path.join('.'), issue?.message].filter(Boolean).join(': ');
  const reason: unknown = issue?.code === 'custom' ? issue.params?.reason : undefined;
  throw new Refusal('invalid_request', message, {
    field: path[0],
    reason: typeof reason === 'string' ? reason : undefined,
  });
}
