import { z } from 'zod';
import { pageNumber, readListing, type Listing } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { authorize, can, isCustomer, type Actor } from '@/lib/access';
import type { FailureCause } from '@/lib/destinations';
import {
  findRefusedPublishes,
  labelRelations,
  toEndpointLabel,
  toOrganizationLabel,
  type EndpointLabel,
  type OrganizationLabel,
  type RefusedPublishView,
} from '@/lib/history';
import { floorTo, HOUR } from '@/lib/values/time';
import type { Prisma } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { readQueueHealth, type QueueHealth } from './read-queue-health';
import { hasStatus } from '@/lib/endpoints';

const PAGE_SIZE = 50;

const isPausedByFailures = {
  ...hasStatus.paused,
  pauseReason: 'failures',
  deletedAt: null,
  organization: isCustomer,
} as const;

/** The page of each list. */
const overviewQuery = z.object({
  failing: pageNumber,
  paused: pageNumber,
  atLimit: pageNumber,
  refused: pageNumber,
});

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
  /** How many of those were not paused by hand. */
  pausedByFailures: number;
  mayResume: boolean;
  atLimit: Listing<OrganizationAtLimit>;
  refusedPublishes: Listing<RefusedPublishView>;
}

async function listEndpoints(
  ctx: Context,
  condition: Prisma.EndpointWhereInput,
  orderBy: Prisma.EndpointOrderByWithRelationInput,
  page: number,
): Promise<Listing<TroubledEndpoint>> {
  const where = { ...condition, deletedAt: null, organization: isCustomer };
  const total = await ctx.db.endpoint.count({ where });
  const listing = await readListing({ total, page, pageSize: PAGE_SIZE }, (rows) =>
    ctx.db.endpoint.findMany({
      where,
      orderBy: [orderBy, { id: 'desc' }],
      include: labelRelations,
      ...rows,
    }),
  );
  const items = listing.items.map((endpoint) => ({
    ...toEndpointLabel(endpoint),
    since: endpoint.pausedAt ?? endpoint.lane?.failingSince ?? null,
    pausedByHand: endpoint.pauseReason === 'manual',
    lastCause: (endpoint.lane?.lastCause ?? null) as FailureCause | null,
    lastStatus: endpoint.lane?.lastStatus ?? null,
  }));
  return { ...listing, items };
}

/** Those whose plan of now has no room left this hour, so not one that has just been upgraded. */
async function listAtLimit(ctx: Context, page: number): Promise<Listing<OrganizationAtLimit>> {
  const fullPlans = [...ctx.products.values()].flatMap((product) =>
    [...product.plans].flatMap(([plan, limit]) =>
      limit === null ? [] : { organization: { productId: product.id, plan }, used: { gte: limit } },
    ),
  );
  const where = { hour: floorTo(ctx.clock.now(), HOUR), OR: fullPlans };
  const total = await ctx.db.quotaUsage.count({ where });
  const listing = await readListing({ total, page, pageSize: PAGE_SIZE }, (rows) =>
    ctx.db.quotaUsage.findMany({
      where,
      orderBy: [{ dropped: 'desc' }, { organizationId: 'desc' }],
      include: { organization: true },
      ...rows,
    }),
  );
  const items = listing.items.map(({ organization, used, dropped, exhaustedAt }) => ({
    ...toOrganizationLabel(organization),
    plan: organization.plan,
    used,
    dropped,
    exhaustedAt,
  }));
  return { ...listing, items };
}

/** What needs staff's attention across the installation. */
export async function getOverview(
  ctx: Context,
  actor: Actor,
  query: unknown = {},
): Promise<Overview> {
  authorize(actor, 'read_installation');
  const pages = parseInput(overviewQuery, query);
  const [organizations, queue, failing, paused, atLimit, refusedPublishes] = await Promise.all([
    ctx.db.organization.count({ where: isCustomer }),
    readQueueHealth(ctx),
    listEndpoints(ctx, hasStatus.failing, { lane: { failingSince: 'desc' } }, pages.failing),
    listEndpoints(ctx, hasStatus.paused, { pausedAt: 'desc' }, pages.paused),
    listAtLimit(ctx, pages.atLimit),
    findRefusedPublishes(ctx, pages.refused),
  ]);
  const pausedByFailures = await ctx.db.endpoint.count({ where: isPausedByFailures });
  const mayResume = can(actor, 'manage_endpoints');
  return {
    organizations,
    queue,
    failing,
    paused,
    pausedByFailures,
    mayResume,
    atLimit,
    refusedPublishes,
  };
}

/** The ids of all endpoints that Postbode itself has paused. */
export async function listPausedByFailures(ctx: Context, actor: Actor): Promise<string[]> {
  authorize(actor, 'read_installation');
  const endpoints = await ctx.db.endpoint.findMany({
    where: isPausedByFailures,
    select: { id: true },
  });
  return endpoints.map(({ id }) => id);
}
