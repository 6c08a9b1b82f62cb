import type { Actor } from '@/lib/access/actor';
import type { FailureCause } from '@/lib/destinations/attempt';
import type { EndpointLabel, OrganizationLabel } from '@/lib/history/history';
import { authorize } from '@/lib/access/permissions';
import { floorTo, HOUR } from '@/lib/values/time';
import type { Prisma } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { labelRelations, toEndpointLabel, toOrganizationLabel } from '@/lib/history/read-labels';
import {
  findRefusedPublishes,
  type RefusedPublishView,
} from '@/lib/history/search/find-refused-publishes';
import { readQueueHealth, type QueueHealth } from './read-queue-health';

const SHOWN = 50;

export interface Listing<Item> {
  /** The most recent. */
  items: Item[];
  total: number;
}

export interface TroubledEndpoint extends EndpointLabel {
  /** When the pause or the failure began. */
  since: Date | null;
  pausedByHand: boolean;
  lastCause: FailureCause | null;
  lastStatus: number | null;
}

export interface OrganizationAtLimit extends OrganizationLabel {
  plan: string;
  used: number;
  dropped: number;
  exhaustedAt: Date | null;
}

export interface Overview {
  queue: QueueHealth;
  organizations: number;
  failing: Listing<TroubledEndpoint>;
  paused: Listing<TroubledEndpoint>;
  atLimit: Listing<OrganizationAtLimit>;
  refusedPublishes: RefusedPublishView[];
}

async function listEndpoints(
  ctx: Context,
  condition: Prisma.EndpointWhereInput,
  orderBy: Prisma.EndpointOrderByWithRelationInput,
): Promise<Listing<TroubledEndpoint>> {
  const where = { ...condition, deletedAt: null };
  const [endpoints, total] = await Promise.all([
    ctx.db.endpoint.findMany({ where, orderBy, include: labelRelations, take: SHOWN }),
    ctx.db.endpoint.count({ where }),
  ]);
  const items = endpoints.map((endpoint) => ({
    ...toEndpointLabel(endpoint),
    since: endpoint.pausedAt ?? endpoint.lane?.failingSince ?? null,
    pausedByHand: endpoint.pauseReason === 'manual',
    lastCause: (endpoint.lane?.lastCause ?? null) as FailureCause | null,
    lastStatus: endpoint.lane?.lastStatus ?? null,
  }));
  return { items, total };
}

/** Those whose plan of now has no room left this hour, so not one that has just been upgraded. */
async function listAtLimit(ctx: Context): Promise<Listing<OrganizationAtLimit>> {
  const fullPlans = [...ctx.products.values()].flatMap((product) =>
    [...product.plans].flatMap(([plan, limit]) =>
      limit === null ? [] : { organization: { productId: product.id, plan }, used: { gte: limit } },
    ),
  );
  const where = { hour: floorTo(ctx.clock.now(), HOUR), OR: fullPlans };
  const [usages, total] = await Promise.all([
    ctx.db.quotaUsage.findMany({
      where,
      orderBy: { dropped: 'desc' },
      include: { organization: true },
      take: SHOWN,
    }),
    ctx.db.quotaUsage.count({ where }),
  ]);
  const items = usages.map(({ organization, used, dropped, exhaustedAt }) => ({
    ...toOrganizationLabel(organization),
    plan: organization.plan,
    used,
    dropped,
    exhaustedAt,
  }));
  return { items, total };
}

/** What needs staff's attention across the installation. */
export async function getOverview(ctx: Context, actor: Actor): Promise<Overview> {
  authorize(actor, 'read_installation');
  const isFailing = { pausedAt: null, lane: { failingSince: { not: null } } };
  const [organizations, queue, failing, paused, atLimit, refusedPublishes] = await Promise.all([
    ctx.db.organization.count(),
    readQueueHealth(ctx),
    listEndpoints(ctx, isFailing, { lane: { failingSince: 'desc' } }),
    listEndpoints(ctx, { pausedAt: { not: null } }, { pausedAt: 'desc' }),
    listAtLimit(ctx),
    findRefusedPublishes(ctx),
  ]);
  return { organizations, queue, failing, paused, atLimit, refusedPublishes };
}
