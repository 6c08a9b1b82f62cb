// What signed-in people may read and set of themselves.
import type { PersonActor } from '@/lib/access';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import type { Locale } from '@/lib/values/locale';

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

/** A person's e-mails come in the language in which they last saw the dashboard. */
export async function rememberLocale(
  ctx: Context,
  actor: PersonActor,
  locale: Locale,
): Promise<void> {
  if (actor.kind !== 'user') return;
  await ctx.db.user.updateMany({
    where: { id: actor.userId, OR: [{ locale: null }, { locale: { not: locale } }] },
    data: { locale },
  });
}
