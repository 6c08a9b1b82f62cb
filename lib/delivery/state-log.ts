import type { Context } from '@/lib/context';
import type { EndpointStatus, OrganizationRef } from '@/lib/values/vocabulary';

interface StateChange {
  endpointId: string;
  organization: OrganizationRef;
  /** Never the whole URL, which may be a credential. */
  origin: string | null;
  from: EndpointStatus;
  to: EndpointStatus | 'deleted';
  /** Why it is failing or paused. */
  cause: string | null;
}

/** Call it once the change is committed. */
export function logStateChange(ctx: Context, { organization, ...change }: StateChange): void {
  if (change.from === change.to) return;
  const level = change.to === 'failing' || change.to === 'paused' ? 'warn' : 'info';
  const names = { product: organization.productId, organization: organization.externalId };
  ctx.log[level]({ ...names, ...change }, `An endpoint is now ${change.to}`);
}
