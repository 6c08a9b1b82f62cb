import { z } from 'zod';

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export const pageLimit = z.coerce.number().int().min(1).max(200).default(50);

/** Makes a page of rows that were read with `limit + 1`: the extra row shows that more follow. */
export function toPage<Item>(
  rows: Item[],
  limit: number,
  cursorOf: (item: Item) => string,
): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}
