import { addMs } from '@/lib/domain/time';
import type { Queryable, Row } from '@/lib/infra/database';
import type { Context } from '../context';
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
