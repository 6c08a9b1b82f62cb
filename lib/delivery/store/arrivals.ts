// An event that has once arrived stays `delivered`, whichever delivery brought it. That need not be
// the one that stands for it: a replay can overtake its first delivery, and an attempt can succeed
// after its delivery was replaced. The other goes on as it was, but its failure loses nothing.
import { Prisma } from '@/lib/platform/database/database';
import { eventIdsSql } from './carried-events';

const { sql } = Prisma;

/**
 * Arriving elsewhere: a query gives deliveries that have arrived. Each becomes the outcome of those
 * of its events whose own delivery has not, even by a row of `attempt`. Needs the lanes' locks.
 */
export function noteArrivalsSql(deliveries: Prisma.Sql): Prisma.Sql {
  return sql`
    WITH arrival AS MATERIALIZED (
      SELECT arrived.id, arrived.endpoint_id, carried_id
      FROM (${deliveries}) arrived,
        unnest(${eventIdsSql('arrived')}) carried_id
      WHERE (
        SELECT (
          SELECT status <> 'delivered' AND NOT is_repeat FROM deliveries
          WHERE id = own.delivery_id LIMIT 1
        )
        FROM stored_outcomes own
        WHERE own.event_id = carried_id AND own.endpoint_id = arrived.endpoint_id
          AND own.arrived_in IS NULL
          AND own.delivery_id NOT IN (SELECT delivery FROM attempt WHERE cause IS NULL)
        LIMIT 1
      )
    )
    UPDATE stored_outcomes outcome SET arrived_in = arrival.id FROM arrival
    WHERE EXISTS (SELECT FROM arrival) AND outcome.event_id = ANY(ARRAY(SELECT carried_id FROM arrival))
      AND outcome.event_id = carried_id AND outcome.endpoint_id = arrival.endpoint_id`;
}

export function hasArrivedElsewhereSql(eventId: Prisma.Sql, endpointId: Prisma.Sql): Prisma.Sql {
  return sql`((
    SELECT arrived_in FROM stored_outcomes outcome
    WHERE outcome.event_id = ${eventId} AND outcome.endpoint_id = ${endpointId} LIMIT 1
  ) IS NOT NULL)`;
}
