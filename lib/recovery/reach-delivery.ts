import { authorize, authorizeKey, endpointScopeById, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import type { Row } from '@/lib/platform/database/database';
import { isUuid } from '@/lib/values/ids';
import { notFound } from '@/lib/values/refusal';

/** The endpoint of a delivery, deleted or not, for an actor who may do that to it. */
export async function reachEndpointOf(
  ctx: Context,
  actor: Actor,
  id: string,
  permission: 'resend' | 'manage_endpoints',
): Promise<Row.Endpoint> {
  authorizeKey(actor, permission);
  const delivery = isUuid(id)
    ? await ctx.db.delivery.findUnique({ where: { id }, select: { endpointId: true } })
    : null;
  if (delivery === null) throw notFound('delivery');

  const endpoint = await ctx.db.endpoint.findFirst({
    where: { id: delivery.endpointId, ...endpointScopeById(actor) },
  });
  if (endpoint === null) throw notFound('delivery');
  authorize(actor, permission, endpoint.organizationId);
  return endpoint;
}
