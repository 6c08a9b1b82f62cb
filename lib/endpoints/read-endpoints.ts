// How the API and the dashboard ask for endpoints.
import {
  authorizeKey,
  endpointScope,
  reachEndpoint,
  reachOrganization,
  type Actor,
} from '@/lib/access';
import type { Context } from '@/lib/context';
import { readEndpointView, readEndpointViews, type EndpointView } from './endpoint-view';
import { z } from 'zod';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput, storableText } from '@/lib/values/parse-input';
import { optionalFilter } from '@/lib/history';
import type { Prisma } from '@/lib/platform/database/database';
import {
  endpointStatuses,
  type EndpointStatus,
  type OrganizationRef,
} from '@/lib/values/vocabulary';

export async function getEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'read');
  return readEndpointView(ctx, actor, endpoint.id);
}

export const listEndpointsQuery = z.object({
  limit: pageLimit,
  cursor: z.guid('is not a cursor of this list').optional(),
  status: optionalFilter(z.enum(endpointStatuses)).describe('Only this status.'),
  external_id: storableText.trim().optional().describe('Only endpoints with this id of yours.'),
});

/** The same rule as `endpointStatus`, for a look-up. */
export const hasStatus: Record<EndpointStatus, Prisma.EndpointWhereInput> = {
  active: { pausedAt: null, lane: { failingSince: null } },
  failing: { pausedAt: null, lane: { failingSince: { not: null } } },
  paused: { pausedAt: { not: null } },
};

async function readPage(
  ctx: Context,
  actor: Actor,
  query: unknown,
  organizationId?: number,
): Promise<Page<EndpointView>> {
  const { limit, cursor, status, external_id: externalId } = parseInput(listEndpointsQuery, query);
  const where = {
    ...endpointScope(actor),
    ...(status && hasStatus[status]),
    organizationId,
    externalId,
    id: { lt: cursor },
  };
  return toPage(await readEndpointViews(ctx, actor, where, limit + 1), limit, (view) => view.id);
}

/** Of all organizations in the actor's reach, newest first. */
export async function listAllEndpoints(
  ctx: Context,
  actor: Actor,
  query: unknown = {},
): Promise<Page<EndpointView>> {
  authorizeKey(actor, 'read');
  return readPage(ctx, actor, query);
}

export async function listEndpoints(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  query: unknown = {},
): Promise<Page<EndpointView>> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  return readPage(ctx, actor, query, organization.id);
}
