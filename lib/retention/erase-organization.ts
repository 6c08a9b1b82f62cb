import { fromPrisma } from 'pg-boss';
import type { Queryable } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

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
  const [erased] = await db.$queryRaw<{ most: number }[]>`
    WITH event AS (
      DELETE FROM events WHERE id = ANY(ARRAY(
        SELECT id FROM events WHERE organization_id = ${job.organizationId}
        ORDER BY environment, type, id LIMIT ${ROWS_PER_STEP}
      )) RETURNING id
    ),
    delivery AS (
      DELETE FROM deliveries WHERE id = ANY(ARRAY(
        SELECT id FROM deliveries WHERE endpoint_id = ANY(${job.endpointIds}::uuid[])
        ORDER BY endpoint_id, status, type, id LIMIT ${ROWS_PER_STEP}
      )) RETURNING id
    ),
    outcome AS (DELETE FROM outcomes WHERE event_id = ANY(ARRAY(SELECT id FROM event))),
    attempt AS (DELETE FROM attempts WHERE delivery_id = ANY(ARRAY(SELECT id FROM delivery)))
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
  await tx.refusedPublish.deleteMany({ where: { productId, organization: externalId } });

  const job: EraseJob = { organizationId, endpointIds: lanes.map(({ id }) => id) };
  if (await eraseSomeHistory(tx, job)) {
    await ctx.queue.boss.send('erase', job, { db: fromPrisma(tx) });
  }
}
