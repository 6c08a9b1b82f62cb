import { z } from 'zod';
import { pageLimit } from '@/lib/values/page';
import { storableText, timeInput } from '@/lib/values/parse-input';

/** A filter left empty, as a form or a URL template leaves it, is no filter. */
export function optionalFilter<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodPreprocess<z.ZodOptional<Schema>>> {
  const trim = (value: unknown): unknown =>
    typeof value === 'string' ? value.trim() || undefined : value;
  return z.preprocess(trim, schema.optional()).optional();
}

export const idInput = z.guid('must be an id such as 01a2ce8b-d400-7000-8000-000000000000');

/** A date without a time is its midnight in UTC, so that a link means the same to everyone. */
const timeFilter = z.preprocess(
  (value) =>
    typeof value === 'string' ? value.replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00:00Z') : value,
  timeInput,
);

/** What the lists of events and of deliveries both take. */
export const historyQuery = z.object({
  product: optionalFilter(storableText).describe(
    'A product id. With an API key, it is the product of that key.',
  ),
  organization: optionalFilter(storableText).describe('An organization id.'),
  type: optionalFilter(storableText).describe('Only this type.'),
  from: optionalFilter(timeFilter).describe(
    'Only from this time on (RFC 3339), or this date (UTC).',
  ),
  to: optionalFilter(timeFilter).describe('Only before this time (RFC 3339), or this date (UTC).'),
  limit: z.preprocess((value) => (value === '' ? undefined : value), pageLimit).default(50),
});

/** The lowest of the ids that bound a page from above. */
export function lowestId(ceiling: string, ...others: (string | undefined)[]): string {
  return others.reduce<string>((low, id) => (id !== undefined && id < low ? id : low), ceiling);
}
