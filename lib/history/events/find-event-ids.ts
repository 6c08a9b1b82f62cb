// The ways to an event other than by time: by a reference, or by the delivery that carried it.
import type { Actor } from '@/lib/access';
import { eventIdFloor } from '@/lib/values/ids';
import { toReference } from '@/lib/publishing';
import { addMs, MINUTE } from '@/lib/values/time';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { findDeliveryRow } from '../deliveries/get-delivery';
import { amongRecent, matches, queryIds, streamsOf, type Selection } from '../newest-ids';
import { eventIdsOf } from '@/lib/delivery';

const { sql } = Prisma;

/** An event's `at` may be five minutes ahead of its receipt, and two servers' clocks may differ. */
const WINDOW_MARGIN_MS = 6 * MINUTE;

export function hasReference(reference: string | undefined): Prisma.Sql {
  return reference === undefined ? sql`true` : sql`refs @> ARRAY[${toReference(reference)}::text]`;
}

/** For a condition that few events meet. Materialized, or the planner might walk them all by id. */
export function idsWhere(
  db: Queryable,
  selection: Selection,
  condition: Prisma.Sql,
): Promise<string[]> {
  return queryIds(
    db,
    sql`
      WITH found AS MATERIALIZED (
        SELECT id, organization_id, environment, type FROM events WHERE ${condition}
      )
      SELECT id FROM found WHERE ${matches(selection)} ORDER BY id DESC LIMIT ${selection.count}`,
  );
}

export async function idsByReference(
  db: Queryable,
  selection: Selection,
  reference: string,
): Promise<string[]> {
  const condition = hasReference(reference);
  return (await amongRecent(db, selection, condition)) ?? idsWhere(db, selection, condition);
}

/** No index leads from a summary to its events, so they are sought among those of its time. */
async function idsInSummary(
  ctx: Context,
  selection: Selection,
  summary: Row.Delivery,
  condition: Prisma.Sql,
): Promise<string[]> {
  const { environment, organization } = await ctx.db.endpoint.findUniqueOrThrow({
    where: { id: summary.endpointId },
    include: { organization: true },
  });
  // The types come from the history, as a product with `svixApi` need not declare them.
  const owners = sql`SELECT ${organization.id}::int`;
  const streams = streamsOf({ table: 'events', owners, states: [environment], type: undefined });
  const first = eventIdFloor(addMs(summary.windowFrom ?? summary.createdAt, -WINDOW_MARGIN_MS));
  const last = eventIdFloor(addMs(summary.createdAt, WINDOW_MARGIN_MS));
  return queryIds(
    ctx.db,
    sql`
      WITH RECURSIVE streams (owner, state, type) AS (${streams})
      SELECT id FROM streams stream, LATERAL (
        SELECT id FROM events
        WHERE organization_id = ${organization.id} AND environment = ${environment}::environment
          AND type = stream.type AND id >= ${first} AND id < ${last}
          AND ${condition} AND ${matches(selection)}
          AND (
            SELECT decision = 'summarized' AND since = ${summary.windowFrom} FROM outcomes
            WHERE event_id = events.id AND endpoint_id = ${summary.endpointId}::uuid
          )
        ORDER BY id DESC LIMIT ${selection.count}
      ) counted
      ORDER BY id DESC LIMIT ${selection.count}`,
  );
}

export async function idsInDelivery(
  ctx: Context,
  actor: Actor,
  selection: Selection,
  { delivery: id, reference }: { delivery: string; reference?: string },
): Promise<string[]> {
  const delivery = await findDeliveryRow(ctx.db, actor, id);
  if (delivery === null) return [];

  const condition = hasReference(reference);
  if (delivery.kind === 'summary') return idsInSummary(ctx, selection, delivery, condition);
  const carried = sql`id = ANY(${eventIdsOf(delivery)}::text[])`;
  return idsWhere(ctx.db, selection, sql`${carried} AND ${condition}`);
}
