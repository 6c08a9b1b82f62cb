import { z } from 'zod';
import { authorize, reachOrganization, type Actor } from '@/lib/access';
import type { AuditAction, AuditDetails } from './audit';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';

export const auditQueryInput = z.object({
  limit: pageLimit,
  cursor: z
    .string()
    .regex(/^\d{1,18}$/, 'must be the next_cursor of an earlier page')
    .optional(),
});

export interface AuditEntryView {
  id: string;
  at: Date;
  /** Null for a change to the installation, or to an organization that has been deleted. */
  organization: (OrganizationRef & { name: string }) | null;
  actorKind: Actor['kind'];
  actorLabel: string;
  action: AuditAction;
  details: AuditDetails;
}

/** One organization's changes or, without `ref`, all that were made. Newest first. */
export async function listAuditEntries(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef | null,
  input: unknown = {},
): Promise<Page<AuditEntryView>> {
  if (ref === null) authorize(actor, 'read_audit_log');
  const organization = ref && (await reachOrganization(ctx, actor, ref, 'read_audit_log'));
  const { limit, cursor } = parseInput(auditQueryInput, input);

  const rows = await ctx.db.auditEntry.findMany({
    where: { organizationId: organization?.id, id: cursor ? { lt: BigInt(cursor) } : undefined },
    include: { organization: { select: { productId: true, externalId: true, name: true } } },
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const productName = ref && productById(ctx.products, ref.productId).name;
  const entries = rows.map((row) => ({
    id: String(row.id),
    at: row.at,
    organization: row.organization,
    actorKind: row.actorKind as Actor['kind'],
    // What happens by itself is, to a customer, the product's doing.
    actorLabel: (row.actorKind === 'system' && productName) || row.actorLabel,
    action: row.action as AuditAction,
    details: row.details as AuditDetails,
  }));
  return toPage(entries, limit, (entry) => entry.id);
}
