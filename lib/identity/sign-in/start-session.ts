import { addMs } from '@/lib/values/time';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { lifetimes } from './lifetimes';

type Holder =
  { userId: string } | Pick<Row.Session, 'organizationId' | 'portalEmail' | 'portalRole'>;

/** Answers the session's id. */
export async function startSession(ctx: Context, tx: Queryable, holder: Holder): Promise<string> {
  const lifetime = 'userId' in holder ? lifetimes.userSession : lifetimes.portalSession;
  const session = await tx.session.create({
    data: { ...holder, expiresAt: addMs(ctx.clock.now(), lifetime) },
  });
  return session.id;
}
