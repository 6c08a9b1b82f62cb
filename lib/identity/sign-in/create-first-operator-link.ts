import type { Context } from '@/lib/context';
import { hasOperator } from '../people/staff';
import { issueLink, type SignInLink } from './issue-link';
import { lifetimes } from './lifetimes';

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
