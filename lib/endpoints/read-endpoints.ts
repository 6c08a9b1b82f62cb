// How the API and the dashboard ask for endpoints.
import { endpointScope, reachEndpoint, reachOrganization, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { readEndpointView, readEndpointViews, type EndpointView } from './endpoint-view';
import { z } from 'zod';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput, storableText } from '@/lib/values/parse-input';
import type { OrganizationRef } from '@/lib/values/vocabulary';

export async function getEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'read');
  return readEndpointView(ctx, actor, endpoint.id);
}

export const listEndpointsQuery = z.object({
  limit: pageLimit,
  cursor: z.guid('is not a cursor of this list').optional(),
  external_id: storableText.trim().optional().describe('Only the endpoint with this id of yours.'),
});

export async function listEndpoints(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  query: unknown = {},
): Promise<Page<EndpointView>> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  const { limit, cursor, external_id: externalId } = parseInput(listEndpointsQuery, query);

  const views = await readEndpointViews(ctx, actor, {
    ...endpointScope(actor),
    organizationId: organization.id,
    externalId,
    id: { lt: cursor },
  });
  return toPage(views, limit, (view) => view.id);
}
