// The attempts behind one line of the overview's failures.
import { z } from 'zod';
import { authorize, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { failureCauses, type FailureCause } from '@/lib/destinations';
import { activityStart, readDeliveries, type ChartRange, type DeliveryView } from '@/lib/history';
import { Prisma } from '@/lib/platform/database/database';
import { toPage, type Page } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { trafficQuery } from './get-traffic';
import { isCustomerSql } from '@/lib/delivery';

const { sql } = Prisma;

const PAGE_SIZE = 50;

const cursorInput = z
  .string()
  .transform((text) => text.split('_'))
  .pipe(z.tuple([z.iso.datetime(), z.guid(), z.coerce.number<string>().pipe(z.int32())]));

const failuresQuery = trafficQuery.extend({
  cause: z.enum(failureCauses),
  status: z.coerce.number().int().min(0).max(999).optional(),
  cursor: cursorInput.optional(),
});

interface FailureRow {
  deliveryId: string;
  number: number;
  startedAt: Date;
}

export interface Failure extends FailureRow {
  /** As it is now, so perhaps delivered after all. */
  delivery: DeliveryView;
}

export interface Failures extends Page<Failure> {
  range: ChartRange;
  cause: FailureCause;
  status: number | null;
}

/** Newest first, by the time of the attempt. */
export async function listFailures(ctx: Context, actor: Actor, query: unknown): Promise<Failures> {
  authorize(actor, 'read_installation');
  const { range, cause, status = null, cursor } = parseInput(failuresQuery, query);
  const afterCursor =
    cursor &&
    sql`
      AND started_at <= ${cursor[0]}::timestamptz
      AND (started_at, delivery_id, number) < (${cursor[0]}::timestamptz, ${cursor[1]}::uuid, ${cursor[2]})`;

  // The index gives the order only if `status` is named in it, as `IS NULL` is no equality.
  const rows = await ctx.db.$queryRaw<FailureRow[]>`
    SELECT delivery_id AS "deliveryId", number, started_at AS "startedAt" FROM stored_attempts
    WHERE cause = ${cause} AND ${status === null ? sql`status IS NULL` : sql`status = ${status}`}
      AND started_at >= ${activityStart(range, ctx.clock.now())} ${afterCursor ?? Prisma.empty}
      AND ${isCustomerSql(sql`organization_id`)}
      AND (SELECT kind <> 'test' FROM deliveries WHERE id = delivery_id LIMIT 1)
    ORDER BY status DESC, started_at DESC, delivery_id DESC, number DESC
    LIMIT ${PAGE_SIZE + 1}`;
  const page = toPage(rows, PAGE_SIZE, ({ startedAt, deliveryId, number }) =>
    [startedAt.toISOString(), deliveryId, number].join('_'),
  );

  const deliveries = await readDeliveries(
    ctx.db,
    page.items.map((row) => row.deliveryId),
  );
  const items = page.items.flatMap((row) => {
    const delivery = deliveries.find(({ id }) => id === row.deliveryId);
    return delivery === undefined ? [] : { ...row, delivery };
  });
  return { ...page, items, range, cause, status };
}
