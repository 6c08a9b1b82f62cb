import { hasArrivedElsewhereSql } from '@/lib/delivery';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { readDeliveries } from '../deliveries/read-deliveries';
import type { ReplayView } from '../history';
import { readEndpointLabels } from '../read-labels';

const { sql } = Prisma;

/** An event that is replayed time and again must not make its page grow without end. */
const MAX_REPLAYS = 50;

interface ReplayRow extends Pick<ReplayView, 'operationId' | 'at' | 'since'> {
  endpointId: string;
  deliveryId: string | null;
  earlierId: string | null;
}

/** An event's latest replays, oldest first. */
export async function readReplays(db: Queryable, eventId: string): Promise<ReplayView[]> {
  const rows = await db.$queryRaw<ReplayRow[]>`
    SELECT operation_id AS "operationId", at, since, endpoint_id AS "endpointId",
      CASE WHEN NOT is_beside OR ${hasArrivedElsewhereSql(sql`replay.event_id`, sql`replay.endpoint_id`)}
        THEN earlier_delivery_id END AS "earlierId",
      coalesce(delivery_id, (
        SELECT id FROM deliveries
        WHERE endpoint_id = replay.endpoint_id AND window_from = replay.since AND NOT is_replaced
        LIMIT 1
      )) AS "deliveryId"
    FROM replayed_events replay WHERE event_id = ${eventId}
    ORDER BY operation_id DESC LIMIT ${MAX_REPLAYS}`;
  if (rows.length === 0) return [];

  const endpointIds = rows.map((row) => row.endpointId);
  const deliveryIds = rows.flatMap((row) =>
    [row.deliveryId, row.earlierId].flatMap((id) => id ?? []),
  );
  const endpoints = await readEndpointLabels(db, endpointIds);
  const deliveries = await readDeliveries(db, deliveryIds);
  const find = (id: string | null) => deliveries.find((delivery) => delivery.id === id) ?? null;

  return rows.toReversed().flatMap(({ endpointId, deliveryId, earlierId, ...facts }) => {
    const endpoint = endpoints.get(endpointId);
    if (endpoint === undefined) return [];
    return { ...facts, endpoint, delivery: find(deliveryId), earlier: find(earlierId) };
  });
}
