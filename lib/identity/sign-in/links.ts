// A sign-in link from its making to its one use.
import { randomText } from '@/lib/values/random-text';
import { addMs } from '@/lib/values/time';
import type { MemberRole, StaffRole } from '@/lib/values/vocabulary';
import { withQuery, type Query } from '@/lib/values/with-query';
import type { Queryable } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { hasOperator, giveStaffRole, lockStaff } from '../people/staff';
import { z } from 'zod';
import { systemActor } from '@/lib/access';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { startSession } from './sessions';

const TOKEN_LENGTH = 43;

type Grant =
  | { kind: 'user'; userId: string }
  | {
      kind: 'portal';
      organizationId: number;
      portalEmail: string;
      portalRole: MemberRole;
      returnUrl?: string | null;
      accessHash?: string;
      accessEndsAt?: Date;
    }
  | { kind: 'first_operator' };

interface LinkOptions {
  lifetime: number;
  /** The page that takes the link. */
  path?: string;
  /** The page to open afterwards. */
  next?: string | null;
  query?: Query;
}

export interface SignInLink {
  url: string;
}

/** The caller has authorized this. Only the token's hash is kept. */
export async function issueLink(
  ctx: Context,
  tx: Queryable,
  grant: Grant,
  { lifetime, path = '/sign-in/link', next, query }: LinkOptions,
): Promise<SignInLink> {
  const token = randomText(TOKEN_LENGTH);
  await tx.signInLink.create({
    data: { ...grant, tokenHash: hashToken(token), expiresAt: addMs(ctx.clock.now(), lifetime) },
  });
  return { url: ctx.config.publicUrl + withQuery(path, { token, next, ...query }) };
}

export type LinkPreview =
  | { kind: 'user'; email: string; userId: string; staffRole: StaffRole | null }
  | { kind: 'portal'; productId: string; returnUrl: string | null }
  | { kind: 'first_operator' };

/** What a link would open, without using it up. Null if it no longer works. */
export async function previewLink(ctx: Context, token: string): Promise<LinkPreview | null> {
  const link = await ctx.db.signInLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: ctx.clock.now() } },
    include: { user: true, organization: true },
  });
  if (link === null) return null;

  const { user, organization, returnUrl } = link;
  if (user !== null) {
    return { kind: 'user', email: user.email, userId: user.id, staffRole: user.staffRole };
  }
  if (organization !== null) {
    return { kind: 'portal', productId: organization.productId, returnUrl };
  }
  return (await hasOperator(ctx.db)) ? null : { kind: 'first_operator' };
}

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

    const { kind, userId, organizationId, portalEmail, portalRole, accessHash } = link;
    if (kind === 'portal') {
      const holder = { organizationId, portalEmail, portalRole, accessHash };
      return startSession(ctx, tx, holder, link.accessEndsAt);
    }
    return startSession(ctx, tx, { userId: userId ?? (await makeFirstOperator(ctx, tx, input)) });
  });
}
