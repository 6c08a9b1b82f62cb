import { emailInput } from '@/lib/values/email';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { Queryable, Row } from '@/lib/platform/database/database';

export async function findMembership(
  tx: Queryable,
  organizationId: number,
  address: string,
): Promise<Row.Membership & { user: Row.User }> {
  const { data: email } = emailInput.safeParse(address);
  if (email === undefined) throw notFound('member');

  const membership = await tx.membership.findFirst({
    where: { organizationId, user: { email } },
    include: { user: true },
  });
  if (membership === null) throw notFound('member');
  return membership;
}

/** Call it, under the organization's lock, before `membership` ends or changes its role. */
export async function keepLastOwner(tx: Queryable, membership: Row.Membership): Promise<void> {
  const { organizationId, role } = membership;
  if (role !== 'owner') return;
  if ((await tx.membership.count({ where: { organizationId, role } })) > 1) return;
  throw new Refusal(
    'last_owner',
    'An organization needs at least one owner. Make someone else an owner first.',
  );
}
