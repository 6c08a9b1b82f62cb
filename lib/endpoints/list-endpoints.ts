import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput, storableText } from '@/lib/values/parse-input';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { reachOrganization } from '@/lib/access/reach';
import { endpointScope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { readEndpointViews, type EndpointView } from './endpoint-view';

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
