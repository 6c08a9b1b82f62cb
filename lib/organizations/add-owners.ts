import type { Actor } from '@/lib/access';
import type { Queryable } from '@/lib/platform/database/database';
import { recordChanges, type Change } from '@/lib/audit';
import { holdUsers } from '@/lib/identity';

/** Makes each address an owner, without mail. The caller holds the organizations' locks. */
export async function addOwners(
  tx: Queryable,
  actor: Actor,
  owners: { organizationId: number; email: string }[],
  at: Date,
): Promise<void> {
  if (owners.length === 0) return;
  const users = await holdUsers(
    tx,
    owners.map(({ email }) => email),
    at,
  );
  const memberships = await tx.membership.findMany({
    where: {
      organizationId: { in: owners.map(({ organizationId }) => organizationId) },
      userId: { in: users.map(({ id }) => id) },
    },
  });

  const added: { organizationId: number; userId: string }[] = [];
  const changes: Change[] = [];
  for (const { id: userId, email } of users) {
    const theirs = owners.filter((owner) => owner.email === email);
    for (const organizationId of new Set(theirs.map((owner) => owner.organizationId))) {
      const before = memberships.find(
        (each) => each.userId === userId && each.organizationId === organizationId,
      );
      if (before?.role === 'owner') continue;

      const member = { organizationId, userId };
      if (before === undefined) added.push(member);
      else await tx.membership.updateMany({ where: member, data: { role: 'owner' } });
      changes.push({
        at,
        organizationId,
        action: before === undefined ? 'member_added' : 'member_role_changed',
        details: { email, role: 'owner', ...(before && { oldRole: before.role }) },
      });
    }
  }
  await tx.membership.createMany({
    data: added.map((member) => ({ ...member, role: 'owner', createdAt: at })),
  });
  await recordChanges(tx, actor, changes);
}
