// The links that the command line prints.
import { z } from 'zod';
import { authorize, type Actor } from '@/lib/access';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { staffRoles } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { setStaff, hasOperator } from '../people/staff';
import { findKnownUser } from '../people/users';
import { issueLink, type SignInLink } from './links';
import { lifetimes } from './lifetimes';

export const loginLinkInput = z.strictObject({
  email: emailInput,
  staff: z.enum(staffRoles).nullish(),
});

/** For the command line. With `staff`, it first gives the person that role. */
export async function createLoginLink(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<SignInLink> {
  authorize(actor, 'manage_installation');
  const { email, staff } = parseInput(loginLinkInput, input);
  if (staff) await setStaff(ctx, actor, { email, role: staff });

  const user = await findKnownUser(ctx.db, email);
  if (user === null) {
    const message = `${email} is in no organization and is not staff. Add them to one, or pass --staff.`;
    throw new Refusal('not_found', message);
  }
  const grant = { kind: 'user', userId: user.id } as const;
  return issueLink(ctx, ctx.db, grant, { lifetime: lifetimes.commandLineLink });
}

/** A link whose holder becomes the operator. Null once the installation has one. */
export async function createFirstOperatorLink(ctx: Context): Promise<SignInLink | null> {
  if (await hasOperator(ctx.db)) return null;
  return issueLink(
    ctx,
    ctx.db,
    { kind: 'first_operator' },
    { lifetime: lifetimes.commandLineLink },
  );
}
