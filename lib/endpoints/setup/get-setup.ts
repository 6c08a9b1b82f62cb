import type { Context } from '@/lib/context';
import { can, endpointScope, reachOrganization, type Actor } from '@/lib/access';
import { addMs, floorTo, HOUR } from '@/lib/values/time';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { readEndpointViews, type EndpointView } from '../endpoint-view';
import { listRecentOperations, type OperationView } from '@/lib/operations';
import { readQuota } from '@/lib/plans';
import { readRecoveries, type RecoveryProgress } from './read-recoveries';

/** Counting stops here, so that a page which polls stays cheap however deep the backlog is. */
export const COUNT_LIMIT = 10_000;

export interface EndpointQueue {
  /** Deliveries that have not ended. */
  pending: number;
  /** Events that are in no batch yet. */
  waiting: number;
  nextRetryAt: Date | null;
}

export const emptyQueue: EndpointQueue = { pending: 0, waiting: 0, nextRetryAt: null };

/** By endpoint id. */
export async function readQueues(
  ctx: Context,
  endpointIds: string[],
): Promise<Map<string, EndpointQueue>> {
  const rows = await ctx.db.$queryRaw<(EndpointQueue & { id: string })[]>`
    SELECT
      endpoint.id,
      (SELECT count(*)::int FROM (
         SELECT FROM pending_deliveries WHERE endpoint_id = endpoint.id LIMIT ${COUNT_LIMIT}
       ) counted) AS pending,
      (SELECT count(*)::int FROM (
         SELECT FROM waiting_events WHERE endpoint_id = endpoint.id LIMIT ${COUNT_LIMIT}
       ) counted) AS waiting,
      (SELECT min(due_at) FROM pending_deliveries
       WHERE endpoint_id = endpoint.id AND line = 'retry' AND due_at > ${ctx.clock.now()}) AS "nextRetryAt"
    FROM unnest(${endpointIds}::uuid[]) endpoint (id)`;
  return new Map(rows.map(({ id, ...queue }) => [id, queue]));
}

export interface SetupEndpoint extends EndpointView {
  queue: EndpointQueue;
  recoveries: RecoveryProgress[];
  replays: OperationView[];
}

export interface PlanUse {
  plan: string;
  /** Null for no limit. */
  limit: number | null;
  used: number;
  dropped: number;
  resetsAt: Date;
}

export interface Setup {
  /** Newest first. */
  endpoints: SetupEndpoint[];
  planUse: PlanUse;
  /** A count of a queue that equals this means "or more". */
  countLimit: number;
  mayManage: boolean;
  mayRetry: boolean;
}

/** An organization's endpoints as they are now, and what the actor may do with them. */
export async function getSetup(ctx: Context, actor: Actor, ref: OrganizationRef): Promise<Setup> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'read');
  const now = ctx.clock.now();

  const views = await readEndpointViews(ctx, actor, { ...endpointScope(actor), organizationId });
  const ids = views.map(({ id }) => id);
  const [queues, recoveries, replays, { plan, limit, used, dropped }] = await Promise.all([
    readQueues(ctx, ids),
    readRecoveries(ctx, ids),
    listRecentOperations(ctx, actor, { replaysTo: ids }),
    readQuota(ctx, ctx.db, organizationId, now),
  ]);

  return {
    endpoints: views.map((view) => ({
      ...view,
      queue: queues.get(view.id) ?? emptyQueue,
      recoveries: recoveries.get(view.id) ?? [],
      replays: replays.filter(({ endpointId }) => endpointId === view.id),
    })),
    planUse: { plan, limit, used, dropped, resetsAt: addMs(floorTo(now, HOUR), HOUR) },
    countLimit: COUNT_LIMIT,
    mayManage: can(actor, 'manage_endpoints', organizationId),
    mayRetry: can(actor, 'resend', organizationId),
  };
}
