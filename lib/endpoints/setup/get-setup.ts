import type { Actor } from '@/lib/access/actor';
import { can } from '@/lib/access/permissions';
import { addMs, floorTo, HOUR } from '@/lib/values/time';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { reachOrganization } from '@/lib/access/reach';
import { endpointScope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { readEndpointViews, type EndpointView } from '../endpoint-view';
import { readQuota } from '@/lib/plans/quota';
import { COUNT_LIMIT, emptyQueue, readQueues, type EndpointQueue } from './read-queues';
import { readRecoveries, type RecoveryProgress } from './read-recoveries';

export interface SetupEndpoint extends EndpointView {
  queue: EndpointQueue;
  recoveries: RecoveryProgress[];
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
  const [queues, recoveries, { plan, limit, used, dropped }] = await Promise.all([
    readQueues(ctx, ids),
    readRecoveries(ctx, ids),
    readQuota(ctx, ctx.db, organizationId, now),
  ]);

  return {
    endpoints: views.map((view) => ({
      ...view,
      queue: queues.get(view.id) ?? emptyQueue,
      recoveries: recoveries.get(view.id) ?? [],
    })),
    planUse: { plan, limit, used, dropped, resetsAt: addMs(floorTo(now, HOUR), HOUR) },
    countLimit: COUNT_LIMIT,
    mayManage: can(actor, 'manage_endpoints', organizationId),
    mayRetry: can(actor, 'resend', organizationId),
  };
}
