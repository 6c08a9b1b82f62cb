// An organization's log is erased with it. The entries about the organization itself are the
// vendor's own doing, so those stay in the installation's log.
import type { Actor } from '@/lib/access/actor';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { recordChange, type Change } from './record-change';

interface OrganizationChange {
  at: Date;
  /** Null for a new organization. */
  before: Row.Organization | null;
  after: Row.Organization;
}

export function organizationChange({ at, before, after }: OrganizationChange): Change {
  const { id, productId, externalId, name, plan } = after;
  return {
    at,
    organizationId: id,
    action: before === null ? 'organization_created' : 'organization_updated',
    details: {
      product: productId,
      organization: externalId,
      ...(name !== before?.name && { name, ...(before && { oldName: before.name }) }),
      ...(plan !== before?.plan && { plan, ...(before && { oldPlan: before.plan }) }),
    },
  };
}

/** Call it under the organization's lock, before its row is deleted. */
export async function recordOrganizationDeletion(
  tx: Queryable,
  actor: Actor,
  { at, organizationId }: { at: Date; organizationId: number },
): Promise<void> {
  const { productId, externalId, name, plan } = await tx.organization.findUniqueOrThrow({
    where: { id: organizationId },
  });
  const identity = { product: productId, organization: externalId };

  // Entries of the first release name their organization by its row alone.
  await tx.$executeRaw`
    UPDATE audit_entries
    SET organization_id = NULL, details = details || ${JSON.stringify(identity)}::jsonb
    WHERE organization_id = ${organizationId}
      AND action IN ('organization_created', 'organization_updated')`;
  await recordChange(tx, actor, {
    at,
    organizationId: null,
    action: 'organization_deleted',
    details: { ...identity, name, plan },
  });
}
