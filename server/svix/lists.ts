// Svix's lists. An iterator is an item's id, and one that starts with "-" leads to the page before.
import { z } from 'zod';
import type { Stretch } from '@/lib/values/page';
import { storableText, timeInput } from '@/lib/values/parse-input';
import { jsonAnswer, type Answer } from '../http/answer';
import { channelName } from './call';

const MAX_LIMIT = 250;

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(0).max(MAX_LIMIT).default(50),
  iterator: storableText.optional(),
  order: z.enum(['ascending', 'descending']).optional(),
});

export const contentQuery = z.object({ with_content: z.stringbool().default(true) });

/** For lists of messages and attempts, which always have the newest first. */
export const historyQuery = pageQuery.omit({ order: true }).extend({
  ...contentQuery.shape,
  channel: channelName.optional(),
  event_types: storableText.transform((list) => list.split(',')).optional(),
  before: timeInput.optional(),
  after: timeInput.optional(),
});

type PageQuery = z.output<typeof pageQuery> & { before?: Date; after?: Date };

interface List<Item> {
  usualOrder: 'ascending' | 'descending';
  read(stretch: Stretch<string>): Item[] | Promise<Item[]>;
  iteratorOf(item: Item): string;
}

export async function answerList<Item>(query: PageQuery, list: List<Item>): Promise<Answer> {
  const { limit, iterator, order = list.usualOrder, before, after } = query;
  // With `after` alone, Svix gives the items that come straight after that time.
  const isBackward = iterator
    ? iterator.startsWith('-')
    : after !== undefined && before === undefined;
  const items = await list.read({
    beyond: iterator?.replace(/^-/, '') ?? null,
    ascending: (order === 'ascending') !== isBackward,
    count: limit + 1,
  });

  const data = items.slice(0, limit);
  if (isBackward) data.reverse();
  const [first, last] = [data.at(0), data.at(-1)];
  return jsonAnswer(200, {
    data,
    iterator: last === undefined ? null : list.iteratorOf(last),
    prevIterator: first === undefined ? null : `-${list.iteratorOf(first)}`,
    done: items.length <= limit,
  });
}

/** For a list that is short enough to be read whole. */
export function stretchOf<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  { beyond, ascending, count }: Stretch<string>,
): Item[] {
  const comesBefore = (first: string, second: string): boolean =>
    ascending ? first < second : first > second;
  return items
    .filter((item) => beyond === null || comesBefore(beyond, keyOf(item)))
    .sort((first, second) => (comesBefore(keyOf(first), keyOf(second)) ? -1 : 1))
    .slice(0, count);
}

export function idOf({ id }: { id: string }): string {
  return id;
}
