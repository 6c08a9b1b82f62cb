import { fromPrisma } from 'pg-boss';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import {
  announce,
  newsOf,
  removeEndedDeliveriesSql,
  removeEventsSql,
  removeUnsentSql,
} from '@/lib/delivery';

const ROWS_PER_STEP = 2000;

export interface EraseJob {
  organizationId: number;
  endpointIds: string[];
}

/**
 * Erases a part of the history of an organization that is gone, and returns whether more may be
 * left. Nothing can add to that history any more.
 */
export async function eraseSomeHistory(db: Queryable, job: EraseJob): Promise<boolean> {
  const eventIds = Prisma.sql`SELECT id FROM event`;
  const deliveryIds = Prisma.sql`SELECT id FROM delivery`;
  const [erased] = await db.$queryRaw<{ most: number }[]>`
    WITH event AS (
      SELECT id FROM events WHERE organization_id = ${job.organizationId}
      ORDER BY environment, type, id LIMIT ${ROWS_PER_STEP}
    ),
    delivery AS (
      SELECT id FROM deliveries WHERE endpoint_id = ANY(${job.endpointIds}::uuid[])
      LIMIT ${ROWS_PER_STEP}
    ),
    ${removeEventsSql(eventIds)},
    ${removeEndedDeliveriesSql(deliveryIds)},
    ${removeUnsentSql(deliveryIds, eventIds)}
    SELECT greatest((SELECT count(*) FROM event), (SELECT count(*) FROM delivery))::int AS most`;
  return erased?.most === ROWS_PER_STEP;
}

/**
 * Deletes an organization with all its data. A history too long for one short transaction is out of
 * everyone's reach at once, and the worker erases the rest. Call it under the organization's lock.
 */
export async function eraseOrganization(
  ctx: Context,
  tx: Queryable,
  organizationId: number,
): Promise<void> {
  // In the order in which the worker locks them, rather than in whichever the cascade would.
  const lanes = await tx.$queryRaw<{ id: string }[]>`
    SELECT endpoint_id AS id FROM lanes
    WHERE endpoint_id IN (SELECT id FROM endpoints WHERE organization_id = ${organizationId})
    ORDER BY endpoint_id FOR UPDATE`;

  const { productId, externalId } = await tx.organization.delete({ where: { id: organizationId } });
  // A wrong case or a stray space may be why a publish was refused. Another organization keeps its own.
  await tx.$executeRaw`
    DELETE FROM refused_publishes note
    WHERE product_id = ${productId} AND lower(btrim(organization)) = lower(${externalId})
      AND NOT EXISTS (
        SELECT FROM organizations
        WHERE product_id = note.product_id AND external_id = note.organization
      )`;

  const job: EraseJob = { organizationId, endpointIds: lanes.map(({ id }) => id) };
  await tx.attemptStat.deleteMany({ where: { endpointId: { in: job.endpointIds } } });
  // A worker that has read some of its deliveries ahead must not send them.
  const gone = job.endpointIds.map((endpointId) => ({ endpointId, organizationId }));
  await announce(ctx, tx, newsOf(gone, 'settings', ctx.clock.now()));
  if (await eraseSomeHistory(tx, job)) {
    await ctx.queue.boss.send('erase', job, { db: fromPrisma(tx) });
  }
}
