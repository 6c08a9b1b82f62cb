import type { Actor } from '@/lib/access/actor';
import type { Queryable } from '@/lib/platform/database/database';
import { recordChange } from '@/lib/audit/record-change';
import { holdUser } from '@/lib/identity/people/users';

/** Makes each address an owner, without mail. The caller holds the organization's lock. */
export async function addOwners(
  tx: Queryable,
  actor: Actor,
  { organizationId, emails, at }: { organizationId: number; emails: string[]; at: Date },
): Promise<void> {
  // Sorted, so that two calls cannot each wait for a user of the other.
  for (const email of [...new Set(emails)].sort()) {
    const user = await holdUser(tx, email, at);
    const member = { organizationId, userId: user.id };
    const before = await tx.membership.findUnique({ where: { organizationId_userId: member } });
    if (before?.role === 'owner') continue;

    await tx.membership.upsert({
      where: { organizationId_userId: member },
      create: { ...member, role: 'owner', createdAt: at },
      update: { role: 'owner' },
    });
    await recordChange(tx, actor, {
      at,
      organizationId,
      action: before === null ? 'member_added' : 'member_role_changed',
      details: { email, role: 'owner', ...(before && { oldRole: before.role }) },
    });
  }
}
