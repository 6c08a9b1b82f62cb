// Whatever puts work in an endpoint's way also tells the workers, with a notification in the same
// transaction. So news comes exactly when its rows become visible, in the order of the commits, and
// a worker can go straight to them instead of searching.
import type { Context } from '@/lib/context';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import type { Line } from '../lines';

/** A notification holds 8,000 bytes, and an item takes up to 80. */
const ITEMS_PER_NOTIFICATION = 90;

export interface News {
  endpointId: string;
  organizationId: number;
  /** A line has grown, events wait for a batch, or the endpoint's settings have changed. */
  about: Line | 'waiting' | 'settings';
  /** Nothing of it is earlier than this. */
  from: Date;
  count: number;
}

export function newsChannel(ctx: Context): string {
  return ctx.channel('postbode_news');
}

/** One item for each endpoint among the rows that were added. */
export function newsOf(
  rows: readonly Pick<News, 'endpointId' | 'organizationId'>[],
  about: News['about'],
  from: Date,
): News[] {
  const byEndpoint = new Map<string, News>();
  for (const { endpointId, organizationId } of rows) {
    const news = byEndpoint.get(endpointId);
    if (news !== undefined) news.count += 1;
    else byEndpoint.set(endpointId, { endpointId, organizationId, about, from, count: 1 });
  }
  return [...byEndpoint.values()];
}

export function parseNews(payload: string): News[] {
  return payload.split(';').map((item) => {
    const [endpointId = '', organizationId, about, from, count] = item.split(',');
    return {
      endpointId,
      organizationId: Number(organizationId),
      about: about as News['about'],
      from: new Date(Number(from)),
      count: Number(count),
    };
  });
}

/** It must be the last part of its statement, as PostgreSQL skips a SELECT that nothing reads. */
export function announceSql(ctx: Context, news: readonly News[]): Prisma.Sql {
  const items = news.map(({ endpointId, organizationId, about, from, count }) =>
    [endpointId, organizationId, about, from.getTime(), count].join(','),
  );
  const payloads: string[] = [];
  for (let start = 0; start < items.length; start += ITEMS_PER_NOTIFICATION) {
    payloads.push(items.slice(start, start + ITEMS_PER_NOTIFICATION).join(';'));
  }
  return Prisma.sql`
    SELECT pg_notify(${newsChannel(ctx)}, payload) FROM unnest(${payloads}::text[]) payload`;
}

export async function announce(ctx: Context, tx: RawSql, news: readonly News[]): Promise<void> {
  await tx.$executeRaw`${announceSql(ctx, news)}`;
}
