// What follows when nobody reads: first the owners hear of it, and in the end the events fail.
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import {
  alertOfLoss,
  cancelQueued,
  expireUnfetched,
  headsSql,
  lockEndpoint,
  tellOfStoppedReader,
} from '@/lib/delivery';
import { unfetchedFailure } from '@/lib/destinations';
import { notifyOwners, notifyOwnersOnceADay } from '@/lib/notifications';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { addMs, DAY, HOUR } from '@/lib/values/time';

/** A little over a day, so that a reader that comes every night is never taken to have stopped. */
const PATIENCE_MS = 25 * HOUR;
/** How long an event that has expired stays, so that its owners can see it and recover it. */
const KEPT_AFTER_EXPIRY_DAYS = 7;

interface Unread extends Pick<Row.Endpoint, 'id' | 'organizationId'> {
  productId: string;
  isStopped: boolean;
  isFailing: boolean;
  /** When the delivery that has waited longest was queued. */
  oldestAt: Date;
}

function findUnread(ctx: Context): Promise<Unread[]> {
  return ctx.db.$queryRaw<Unread[]>`
    WITH RECURSIVE ${headsSql}
    SELECT endpoint.id, organization_id AS "organizationId", product_id AS "productId",
      paused_at IS NOT NULL OR deleted_at IS NOT NULL AS "isStopped",
      failing_since IS NOT NULL AS "isFailing", oldest.at AS "oldestAt"
    FROM (SELECT endpoint_id, min(due_at) AS at FROM heads GROUP BY 1) oldest
    JOIN endpoints endpoint ON endpoint.id = oldest.endpoint_id
    JOIN organizations ON organizations.id = organization_id
    JOIN lanes ON lanes.endpoint_id = endpoint.id
    WHERE mode = 'poll'`;
}

/** The endpoint is failing from then until an acknowledgement, which is why owners hear only once. */
async function tellIfStopped(ctx: Context, unread: Unread, cutoff: Date): Promise<void> {
  await ctx.db.$transaction(async (tx) => {
    const { endpoint, lane } = await lockEndpoint(tx, unread, { includeDeleted: true });
    const isReading = lane.lastAttemptAt !== null && lane.lastAttemptAt > cutoff;
    if (endpoint.mode !== 'poll' || lane.failingSince !== null || isReading) return;

    const endpointId = endpoint.id;
    const where = { endpointId, kind: { not: 'test' }, dueAt: { lte: cutoff } } as const;
    if ((await tx.pendingDelivery.findFirst({ where, select: { id: true } })) === null) return;

    await tx.lane.update({ where: { endpointId }, data: { failingSince: unread.oldestAt } });
    const since = unread.oldestAt.toISOString();
    const mail = { kind: 'reader_stopped', endpointId, since } as const;
    await notifyOwners(tx, endpoint.organizationId, mail, ctx.clock.now());
    await tellOfStoppedReader(ctx, tx, { endpoint, lane });
  });
}

/** Returns whether more may be left. */
function expireSome(ctx: Context, unread: Unread, cutoff: Date): Promise<boolean> {
  return ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, unread, { includeDeleted: true });
    if (endpoint.mode !== 'poll') return false;

    const now = ctx.clock.now();
    const expired = await expireUnfetched(tx, endpoint.id, cutoff, now);
    const loss = expired.find(({ isLoss }) => isLoss);
    if (loss !== undefined) {
      const mail = { kind: 'unread_expired', endpointId: endpoint.id } as const;
      await notifyOwnersOnceADay(tx, endpoint.organizationId, mail, now);
      await alertOfLoss(ctx, tx, endpoint, {
        ...unfetchedFailure,
        status: null,
        deliveryId: loss.id,
      });
    }
    return expired.length > 0;
  });
}

/** Looks after every endpoint in poll mode that has something queued. */
export async function expireUnread(ctx: Context, stop?: AbortSignal): Promise<void> {
  if (![...ctx.products.values()].some(({ modes }) => modes.includes('poll'))) return;

  for (const unread of await findUnread(ctx)) {
    // Whoever paused or deleted it may have died before all that was queued had been cancelled.
    if (unread.isStopped) await cancelQueued(ctx, unread.id);

    const now = ctx.clock.now();
    const retentionMs = productById(ctx.products, unread.productId).retentionDays * DAY;
    const lateBefore = addMs(now, -Math.min(PATIENCE_MS, retentionMs / 2));
    if (!unread.isFailing && unread.oldestAt <= lateBefore) {
      await tellIfStopped(ctx, unread, lateBefore);
    }

    const cutoff = addMs(now, -retentionMs);
    let mayBeMore = unread.oldestAt <= cutoff;
    while (mayBeMore && !stop?.aborted) mayBeMore = await expireSome(ctx, unread, cutoff);
  }
}

/** A query for those of an organization's events that pruning must leave, as they just expired. */
export function justExpiredSql(
  ids: Prisma.Sql,
  { organizationId, retentionDays }: { organizationId: number; retentionDays: number },
  now: Date,
): Prisma.Sql {
  const since = addMs(now, -Math.min(KEPT_AFTER_EXPIRY_DAYS, retentionDays) * DAY);
  return Prisma.sql`
    SELECT event_id FROM ended_deliveries delivery
    WHERE EXISTS (SELECT FROM endpoints WHERE organization_id = ${organizationId} AND mode = 'poll')
      AND event_id = ANY(ARRAY(${ids})) AND status = 'failed' AND ended_at > ${since}
      AND (
        SELECT true FROM stored_attempts
        WHERE delivery_id = delivery.id AND cause = ${unfetchedFailure.cause} LIMIT 1
      )`;
}
