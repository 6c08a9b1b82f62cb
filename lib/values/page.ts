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

/** A numbered page of a list that is short enough to be counted. */
export interface Listing<Item> {
  items: Item[];
  total: number;
  /** Counts from 1. */
  page: number;
  pageSize: number;
}

export const pageNumber = z.coerce.number().int().min(1).catch(1);

/** A list may shrink while it is open, so a page past its end gives the last one. */
export async function readListing<Item>(
  wanted: Omit<Listing<Item>, 'items'>,
  read: (rows: { skip: number; take: number }) => Promise<Item[]>,
): Promise<Listing<Item>> {
  const { total, pageSize } = wanted;
  if (total === 0) return { items: [], total, page: 1, pageSize };

  const page = Math.min(wanted.page, Math.ceil(total / pageSize));
  const items = await read({ skip: (page - 1) * pageSize, take: pageSize });
  return { items, total, page, pageSize };
}

/** A part of a list that can be read in both directions. Its rows come in the order of reading. */
export interface Stretch<Key> {
  /** The key after which it starts, or null to start at an end of the list. */
  beyond: Key | null;
  ascending: boolean;
  count: number;
}
