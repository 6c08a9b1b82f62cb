import type { PersonActor } from '@/lib/access/actor';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

/** Those that a person belongs to, by name. A staff role adds none. */
export function listOwnOrganizations(
  ctx: Context,
  actor: PersonActor,
): Promise<Row.Organization[]> {
  const ids = actor.kind === 'portal' ? [actor.organizationId] : [...actor.memberships.keys()];
  return ctx.db.organization.findMany({
    where: { id: { in: ids } },
    orderBy: [{ name: 'asc' }, { id: 'asc' }],
  });
}
