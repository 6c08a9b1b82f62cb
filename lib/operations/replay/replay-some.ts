// A replay in steps: each takes the oldest events that are left, and has them sent.
import type { Context } from '@/lib/context';
import {
  isWithdrawnSql,
  lockEndpoint,
  lockHistory,
  noteReplays,
  outcomeOf,
  untangleBatches,
  type Decision,
  type DeliveryState,
} from '@/lib/delivery';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { deliveryIdsOf, sendAnew, type Sendable } from '@/lib/recovery';
import { endpointOf, isStillRunning, takesTheSame } from '../operation';
import { markDoneUpTo, nextEvents } from '../selected-events';
import { keepTaken } from './taken-events';

const EVENTS_PER_STEP = 500;

/** Where an event stands at the endpoint. Without a decision, it is older than the endpoint. */
interface Standing {
  eventId: string;
  bytes: number;
  decision: Decision | null;
  deliveryId: string | null;
  delivery: DeliveryState | null;
  isInOpenSummary: boolean;
}

function readStandings(tx: Queryable, endpoint: Row.Endpoint, ids: string[]): Promise<Standing[]> {
  const openFrom = endpoint.mode === 'summary' ? endpoint.windowFrom : null;
  return tx.$queryRaw<Standing[]>`
    SELECT events.id AS "eventId", octet_length(data) AS bytes, decision,
      outcome.delivery_id AS "deliveryId",
      (
        SELECT json_build_object('status', status, 'cancelReason', cancel_reason, 'isRepeat', is_repeat)
        FROM deliveries WHERE id = outcome.delivery_id LIMIT 1
      ) AS delivery,
      (decision = 'summarized' AND outcome.since >= ${openFrom}::timestamptz OR (
        SELECT true FROM replayed_events replay
        WHERE replay.event_id = events.id AND replay.endpoint_id = ${endpoint.id}::uuid
          AND replay.since >= ${openFrom}::timestamptz
        LIMIT 1
      )) IS TRUE AS "isInOpenSummary"
    FROM events
    LEFT JOIN LATERAL (
      SELECT decision, delivery_id, since FROM outcomes
      WHERE event_id = events.id AND endpoint_id = ${endpoint.id}::uuid LIMIT 1
    ) outcome ON true
    WHERE events.id = ANY(${ids}::text[]) AND NOT ${isWithdrawnSql(Prisma.sql`events.id`)}
    ORDER BY events.id`;
}

/** It has arrived or is on its way, so the replay must leave its outcome alone. */
function keepsOutcome({ decision, delivery }: Standing, { mode }: Row.Endpoint): boolean {
  if (decision === 'waiting' || decision === 'summarized') return mode === 'summary';
  return delivery !== null && ['delivered', 'pending'].includes(outcomeOf('queued', delivery));
}

/**
 * One summary counts no event twice. And an event that waits for an ordered batch goes in that, as
 * newer events would overtake its replay.
 */
function isAboutToGo({ decision, isInOpenSummary }: Standing, endpoint: Row.Endpoint): boolean {
  return (
    isInOpenSummary || (decision === 'waiting' && endpoint.ordered && endpoint.mode === 'batch')
  );
}

export async function replaySome(
  ctx: Context,
  tx: Queryable,
  operation: Row.Operation,
): Promise<boolean> {
  const reached = await endpointOf(tx, operation);
  await lockHistory(tx, reached.organizationId);
  const next = await nextEvents(tx, operation, EVENTS_PER_STEP);
  // Judging them may take a while, so it comes before the lock that publishing needs.
  const ids = await keepTaken(
    tx,
    reached,
    next.map(({ eventId }) => eventId),
  );

  const { endpoint } = await lockEndpoint(tx, reached, { includeDeleted: true });
  if (next.length === 0 || !(await isStillRunning(tx, operation))) return false;
  if (!takesTheSame(reached, endpoint)) return true;

  // What is no longer taken or kept is passed over.
  const standings = await readStandings(tx, endpoint, ids);
  const events = standings
    .filter((standing) => !isAboutToGo(standing, endpoint))
    .map((standing) => {
      const { eventId, deliveryId, bytes } = standing;
      const isBeside = keepsOutcome(standing, endpoint);
      return { eventId, deliveryId, bytes, isBeside, isMetered: true } satisfies Sendable;
    });

  const at = ctx.clock.now();
  const { count, places } = await sendAnew(ctx, tx, endpoint, events, operation);
  const replays = events.slice(0, count).map(({ eventId, deliveryId, isBeside }) => ({
    ...{ eventId, isBeside, at, earlierDeliveryId: deliveryId, operationId: operation.id },
    ...{ endpointId: endpoint.id, organizationId: endpoint.organizationId },
    deliveryId: places.get(eventId)?.deliveryId ?? null,
    since: places.get(eventId)?.since ?? null,
  }));
  await noteReplays(tx, replays);
  await untangleBatches(ctx, tx, endpoint, deliveryIdsOf(replays));

  const firstLeft = events[count]?.eventId;
  const last = next.findLast(({ eventId }) => firstLeft === undefined || eventId < firstLeft);
  if (last !== undefined) await markDoneUpTo(tx, operation, last);
  if (count > 0 || firstLeft === undefined) return true;

  // Live traffic has used up the room that there was at the start.
  await tx.operation.update({ where: { id: operation.id }, data: { leftForQuota: true } });
  return false;
}
