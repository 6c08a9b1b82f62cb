import type { PersonActor } from '@/lib/access/actor';
import type { Locale } from '@/lib/values/locale';
import type { Context } from '@/lib/context';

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
