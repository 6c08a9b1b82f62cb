// Held batches go in the order of their first events. That is exact only while none holds an event
// that falls between two of another, as one that was dropped does. Recover and Replay queue in steps,
// so each step cuts up the batches in which that has happened. All others keep their ids and bytes.
import { isDeepStrictEqual } from 'node:util';
import type { EndpointWithOrganization } from '@/lib/access';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { redraft } from './redraft';
import { numberOfEventSql, sharedGroupSql } from './store/hold';

type Carried = { deliveryId: string; eventId: string };

/**
 * The events of these batches and of the held ones around them, in the order of acceptance. A batch
 * that shares an event with them is of another operation, and has an order of its own.
 */
function readCarried(tx: Queryable, endpointId: string, ids: string[]): Promise<Carried[]> {
  const number = numberOfEventSql(Prisma.sql`carried_id`);
  return tx.$queryRaw<Carried[]>`
    WITH added AS MATERIALIZED (
      SELECT id, unnest(batch_event_ids) AS carried_id FROM pending_deliveries
      WHERE id = ANY(${ids}::uuid[])
    ),
    around AS (
      SELECT id, unnest(batch_event_ids) AS carried_id FROM pending_deliveries
      WHERE NOT batch_event_ids && ARRAY(SELECT carried_id FROM added) AND id = ANY(ARRAY(
        SELECT before.id FROM added, LATERAL (
          SELECT id FROM pending_deliveries
          WHERE endpoint_id = ${endpointId}::uuid AND order_group = ${sharedGroupSql}
            AND line = 'held_recovered' AND order_number <= ${number} AND id <> ALL(${ids}::uuid[])
          ORDER BY order_number DESC, id DESC LIMIT 1
        ) before
      ))
    )
    SELECT id AS "deliveryId", carried_id AS "eventId"
    FROM (TABLE added UNION ALL TABLE around) carried
    ORDER BY ${number}, carried_id COLLATE "C"`;
}

/** By delivery: the runs of its events that no other delivery's event comes between. */
function toRuns(carried: readonly Carried[]): Map<string, string[][]> {
  const runs = new Map<string, string[][]>();
  for (const [index, { deliveryId, eventId }] of carried.entries()) {
    const own = runs.get(deliveryId) ?? [];
    if (carried[index - 1]?.deliveryId === deliveryId) own.at(-1)?.push(eventId);
    else runs.set(deliveryId, [...own, [eventId]]);
  }
  return runs;
}

/** Call it under `lockEndpoint` with all that a step has queued, once its replays are noted. */
export async function untangleBatches(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  deliveryIds: string[],
): Promise<void> {
  if (!endpoint.ordered || endpoint.mode !== 'batch') return;

  const runs = toRuns(await readCarried(tx, endpoint.id, deliveryIds));
  const batches = await tx.pendingDelivery.findMany({
    where: { id: { in: [...runs.keys()] } },
    omit: { body: true },
  });
  const product = productById(ctx.products, endpoint.organization.productId);
  for (const batch of batches) {
    const own = runs.get(batch.id) ?? [];
    if (isDeepStrictEqual(own, [batch.batchEventIds])) continue;

    // Only the first part reports the dropped events.
    const parts = own.map((batchEventIds, index) => {
      return { ...batch, batchEventIds, details: index === 0 ? batch.details : null };
    });
    await redraft(ctx, tx, product, endpoint, parts, 'recovered');
  }
}
