// An organization's log is erased with it. The entries about the organization itself are the
// vendor's own doing, so those stay in the installation's log.
import type { Actor } from '@/lib/access';
import type { AuditAction, AuditDetails } from './audit';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

export interface Change {
  at: Date;
  /** Null for a change to the installation. */
  organizationId: number | null;
  action: AuditAction;
  details: AuditDetails;
}

export function labelOf(actor: Actor): string {
  if (actor.kind === 'system') return 'Postbode';
  return actor.kind === 'key' ? actor.name : actor.email;
}

/** Call it in the transaction that makes the changes. */
export async function recordChanges(tx: Queryable, actor: Actor, changes: Change[]): Promise<void> {
  if (changes.length === 0) return;
  const author = { actorKind: actor.kind, actorLabel: labelOf(actor) };
  await tx.auditEntry.createMany({ data: changes.map((change) => ({ ...change, ...author })) });
}

export function recordChange(tx: Queryable, actor: Actor, change: Change): Promise<void> {
  return recordChanges(tx, actor, [change]);
}

type NamedEndpoint = Pick<Row.Endpoint, 'id' | 'organizationId' | 'urlOrigin'>;

export function endpointChange(
  at: Date,
  endpoint: NamedEndpoint,
  action: AuditAction,
  details: AuditDetails,
): Change {
  return {
    at,
    organizationId: endpoint.organizationId,
    action,
    details: { endpointId: endpoint.id, origin: endpoint.urlOrigin, ...details },
  };
}

export function recordEndpointChange(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  endpoint: NamedEndpoint,
  action: AuditAction,
  details: AuditDetails = {},
): Promise<void> {
  return recordChange(tx, actor, endpointChange(ctx.clock.now(), endpoint, action, details));
}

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
      ...(after.uid !== (before?.uid ?? null) && { uid: after.uid }),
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
