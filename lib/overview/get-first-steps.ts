import { authorize, isCustomer, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { toOrganizationView, type OrganizationView } from '@/lib/organizations';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';

export interface FirstSteps {
  organization: OrganizationView | null;
  hasEndpoint: boolean;
  hasKey: boolean;
}

async function hasDeliveredToCustomer({ db }: Context): Promise<boolean> {
  const forAlerts = await db.endpoint.findMany({
    where: { organization: { productId: ALERT_PRODUCT_ID } },
    select: { id: true },
  });
  const where = { delivered: { gt: 0 }, endpointId: { notIn: forAlerts.map(({ id }) => id) } };
  return (await db.attemptStat.findFirst({ where })) !== null;
}

/** How far a new installation has come. Null once it has delivered something other than a test. */
export async function getFirstSteps(ctx: Context, actor: Actor): Promise<FirstSteps | null> {
  authorize(actor, 'manage_installation');
  if (await hasDeliveredToCustomer(ctx)) return null;

  const [organization, endpoint, key] = await Promise.all([
    ctx.db.organization.findFirst({ where: isCustomer, orderBy: { id: 'desc' } }),
    ctx.db.endpoint.findFirst({ where: { deletedAt: null, organization: isCustomer } }),
    ctx.db.apiKey.findFirst({ where: { role: { not: 'read' } } }),
  ]);
  return {
    organization: organization && toOrganizationView(organization),
    hasEndpoint: endpoint !== null,
    hasKey: key !== null,
  };
}
