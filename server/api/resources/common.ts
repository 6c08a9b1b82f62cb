import { z } from 'zod';
import type { Page } from '@/lib/values/page';

export const time = z.iso.datetime();

export function toTime(date: Date | null): string | null {
  return date?.toISOString() ?? null;
}

export function listOf(item: z.ZodType, order = 'Newest first.'): z.ZodObject {
  return z.object({
    data: z.array(item).describe(order),
    next_cursor: z.string().nullable().describe('Pass it as cursor for the next page.'),
  });
}

export function toList<View, Resource>(
  page: Page<View>,
  toResource: (view: View) => Resource,
): { data: Resource[]; next_cursor: string | null } {
  return { data: page.items.map((item) => toResource(item)), next_cursor: page.nextCursor };
}

/** An object in an answer that is written from its text, so that its digits are kept. */
export const exactObject: z.ZodType<object> = z.looseObject({});
