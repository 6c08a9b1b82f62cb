import { z } from 'zod';
import { systemActor } from '@/lib/access/actor';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import type { Queryable } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { giveStaffRole, hasOperator, lockStaff } from '../people/staff';
import { startSession } from './start-session';

const redeemInput = z.object({ token: z.string() });
const firstOperatorInput = z.object({ email: emailInput });

export function spentLink(): Refusal {
  const message = 'This link has expired or was already used.';
  return new Refusal('unauthorized', message, { reason: 'link_spent' });
}

async function makeFirstOperator(ctx: Context, tx: Queryable, input: unknown): Promise<string> {
  const { email } = parseInput(firstOperatorInput, input);
  await lockStaff(tx);
  if (await hasOperator(tx)) throw spentLink();
  const user = await giveStaffRole(tx, systemActor, {
    email,
    role: 'operator',
    at: ctx.clock.now(),
  });
  return user.id;
}

/** Uses up a link, and answers the id of the session that it opens. A refusal leaves it unused. */
export function redeemLink(ctx: Context, input: unknown): Promise<string> {
  const tokenHash = hashToken(parseInput(redeemInput, input).token);
  const where = { tokenHash, expiresAt: { gt: ctx.clock.now() } };

  return ctx.db.$transaction(async (tx) => {
    const link = await tx.signInLink.findUnique({ where });
    // Of two who open it at once, only one deletes a row.
    const { count } = await tx.signInLink.deleteMany({ where });
    if (link === null || count === 0) throw spentLink();

    const { kind, userId, organizationId, portalEmail, portalRole } = link;
    if (kind === 'portal')
      return startSession(ctx, tx, { organizationId, portalEmail, portalRole });
    return startSession(ctx, tx, { userId: userId ?? (await makeFirstOperator(ctx, tx, input)) });
  });
}
