import { eventIdFloor, uuidFloor } from '@/lib/values/ids';
import { productById } from '@/lib/catalog';
import { addMs, DAY } from '@/lib/values/time';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { expireUnread, justExpiredSql } from '@/lib/polling';
import { readStreams, type Stream } from './read-streams';
import {
  lockHistory,
  removeEndedDeliveriesSql,
  removeEventsSql,
  stillToSendSql,
} from '@/lib/delivery';

const EVENTS_PER_STEP = 1000;
/** A batch is checked for each of its events, and its body is large. */
const DELIVERIES_PER_STEP = 200;

/** Prunes among the next ids of a stream after `after` and below `floor`. Returns the last seen. */
type Step = (
  tx: Queryable,
  stream: Stream & { retentionDays: number },
  after: string,
  floor: string,
  now: Date,
) => Promise<string | null>;

/** An event goes with its outcomes and its own deliveries, whose bodies are made from it. */
const pruneEvents: Step = async (tx, stream, after, floor, now) => {
  const old = Prisma.sql`SELECT id FROM old`;
  const [step] = await tx.$queryRaw<{ last: string | null }[]>`
    WITH old AS (
      SELECT id FROM events
      WHERE organization_id = ${stream.organizationId} AND environment = ${stream.state}::environment
        AND type = ${stream.type} AND id > ${after} AND id < ${floor}
      ORDER BY id LIMIT ${EVENTS_PER_STEP}
    ),
    ended AS (
      SELECT id FROM old
      WHERE id NOT IN (${stillToSendSql(old)}) AND id NOT IN (${justExpiredSql(old, stream, now)})
    ),
    ${removeEventsSql(Prisma.sql`SELECT id FROM ended`)}
    SELECT max(id) AS last FROM old`;
  return step?.last ?? null;
};

/** Batches, summaries and tests. A batch stays as long as any of its events, whose outcome it is. */
const pruneDeliveries: Step = async (tx, stream, after, floor) => {
  const unneeded = Prisma.sql`
    SELECT id FROM old
    WHERE kind <> 'event'
      AND (SELECT true FROM events WHERE id = ANY(old.batch_event_ids) LIMIT 1) IS NULL`;
  const [step] = await tx.$queryRaw<{ last: string | null }[]>`
    WITH old AS (
      SELECT id, kind, batch_event_ids FROM ended_deliveries
      WHERE endpoint_id = ${stream.endpointId}::uuid AND status = ${stream.state}::delivery_status
        AND type = ${stream.type} AND id > ${after}::uuid AND id < ${floor}::uuid
      ORDER BY id LIMIT ${DELIVERIES_PER_STEP}
    ),
    ${removeEndedDeliveriesSql(unneeded)}
    SELECT max(id::text) AS last FROM old`;
  return step?.last ?? null;
};

const passes = [
  { table: 'events', floorOf: eventIdFloor, step: pruneEvents },
  { table: 'ended_deliveries', floorOf: uuidFloor, step: pruneDeliveries },
] as const;

/** Removes the events and deliveries that are past their retention, but nothing still to be sent. */
export async function pruneHistory(ctx: Context, stop?: AbortSignal): Promise<void> {
  await expireUnread(ctx, stop);
  for (const { table, floorOf, step } of passes) {
    for (const stream of await readStreams(ctx.db, table)) {
      const { retentionDays } = productById(ctx.products, stream.productId);
      const floor = floorOf(addMs(ctx.clock.now(), -retentionDays * DAY));
      if (stream.oldestId >= floor) continue;

      let cursor: string | null = floorOf(new Date(0));
      while (cursor !== null && !stop?.aborted) {
        const after: string = cursor;
        cursor = await ctx.db.$transaction(async (tx) => {
          await lockHistory(tx, stream.organizationId);
          return step(tx, { ...stream, retentionDays }, after, floor, ctx.clock.now());
        });
      }
    }
  }
}
