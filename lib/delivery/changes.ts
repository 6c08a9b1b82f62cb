// What a change to an endpoint means for its deliveries and for the worker that sends them.
import type { Actor, EndpointWithOrganization } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import type { Prisma, Queryable, Row } from '@/lib/platform/database/database';
import { Refusal } from '@/lib/values/refusal';
import { alertOfPause } from './alerts/trouble';
import { endpointStatus } from './health';
import { logStateChange } from './state-log';
import { cancelSome } from './store/end';
import { lockAsHolder, lockLane, type HeldLane } from './store/locks';
import { announce, newsOf, type News } from './store/news';
import { closeWindowEarly } from './summaries/change-window';

type EndpointRef = Pick<Row.Endpoint, 'id' | 'organizationId'>;
/** As it was before a change. */
type EndpointBefore = EndpointRef & Pick<Row.Endpoint, 'pausedAt'>;

/** Makes the worker read the settings anew before it sends anything more. Needs `lockEndpoint`. */
export async function reviseLane(
  ctx: Context,
  tx: Queryable,
  { id: endpointId, organizationId }: EndpointRef,
  changes: Prisma.LaneUpdateManyMutationInput = {},
): Promise<void> {
  await reviseLanes(ctx, tx, [{ endpointId, organizationId }], changes);
}

export async function reviseLanes(
  ctx: Context,
  tx: Queryable,
  lanes: readonly Pick<News, 'endpointId' | 'organizationId'>[],
  changes: Prisma.LaneUpdateManyMutationInput = {},
): Promise<void> {
  const news = newsOf(lanes, 'settings', ctx.clock.now());
  await tx.lane.updateMany({
    where: { endpointId: { in: news.map(({ endpointId }) => endpointId) } },
    data: { ...changes, revision: { increment: 1 } },
  });
  await announce(ctx, tx, news);
}

/**
 * The same, and attempts that are under way will leave the endpoint's health alone. Every change of
 * state that no attempt makes comes through here, once the endpoint's own row is written.
 */
export async function startEpoch(
  ctx: Context,
  tx: Queryable,
  before: EndpointBefore,
  { clearFailure }: { clearFailure: boolean },
): Promise<void> {
  const { lane, ...after } = await tx.endpoint.findUniqueOrThrow({
    where: { id: before.id },
    include: { organization: true, lane: true },
  });
  const failedSince = lane?.failingSince ?? null;
  const failingSince = clearFailure ? null : failedSince;
  await reviseLane(ctx, tx, before, { epoch: { increment: 1 }, notBefore: null, failingSince });

  ctx.afterCommit(tx, () =>
    logStateChange(ctx, {
      endpointId: after.id,
      organization: after.organization,
      origin: after.mode === 'poll' ? null : after.urlOrigin,
      from: endpointStatus(before.pausedAt, failedSince),
      to: after.deletedAt === null ? endpointStatus(after.pausedAt, failingSince) : 'deleted',
      cause: after.deletedAt === null ? after.pauseReason : null,
    }),
  );
}

/**
 * For an endpoint that has just been paused or deleted, under `lockEndpoint`. Of a deep backlog it
 * cancels only the first part.
 */
export async function stopSending(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointBefore,
  options: { clearFailure: boolean },
): Promise<void> {
  const now = ctx.clock.now();
  await startEpoch(ctx, tx, endpoint, options);
  // A recovery or replay must not come back with Resume.
  await tx.operation.updateMany({
    where: { endpointId: endpoint.id, status: 'running' },
    data: { status: 'stopped', endedAt: now },
  });
  await cancelSome(tx, endpoint.id, now);
}

/** Ends all that a paused or deleted endpoint has queued, a short transaction at a time. */
export async function cancelQueued(ctx: Context, endpointId: string): Promise<void> {
  let mayBeMore = true;
  while (mayBeMore) {
    mayBeMore = await ctx.db.$transaction(async (tx) => {
      await lockLane(tx, endpointId);
      return cancelSome(tx, endpointId, ctx.clock.now());
    });
  }
}

/** The same for a worker, which gives up on a lock that is held rather than keep others waiting. */
export async function cancelQueuedAsHolder(ctx: Context, lane: HeldLane): Promise<void> {
  const step = async (tx: Queryable): Promise<boolean> =>
    (await lockAsHolder(tx, lane)) !== null && cancelSome(tx, lane.id, ctx.clock.now());
  let mayBeMore = true;
  while (mayBeMore) mayBeMore = await ctx.db.$transaction(step);
}

/** Pauses an endpoint under `lockEndpoint`. */
export async function pauseLocked(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  endpoint: EndpointWithOrganization,
  reason: Row.PauseReason,
): Promise<void> {
  const now = ctx.clock.now();
  await closeWindowEarly(ctx, tx, endpoint, now);
  await tx.endpoint.update({
    where: { id: endpoint.id },
    data: { pausedAt: now, pauseReason: reason },
  });
  await stopSending(ctx, tx, endpoint, { clearFailure: false });
  await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_paused', { reason });
  await alertOfPause(ctx, tx, endpoint, reason);
}

export function refuseIfPaused(endpoint: Pick<Row.Endpoint, 'pausedAt'>): void {
  if (endpoint.pausedAt === null) return;
  throw new Refusal('endpoint_paused', 'The endpoint is paused. Resume it first.');
}
