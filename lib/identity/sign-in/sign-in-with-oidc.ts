// Who may come in on an OIDC provider's word: a known person whose address someone vouches for.
import type { Context } from '@/lib/context';
import { emailInput } from '@/lib/values/email';
import { Refusal } from '@/lib/values/refusal';
import { findKnownUser } from '../people/users';
import { startSession } from './sessions';

export type Claims = Readonly<Record<string, unknown>>;

type OidcRefusalReason = 'no_email' | 'unverified' | 'no_role';

/** Entra ID has no `email_verified`. Its `xms_edov` says that the domain's owner is verified. */
const VERIFYING_CLAIMS = ['email_verified', 'xms_edov'];

/** Cognito's userinfo, among others, gives a boolean as text. */
const YES = /^(true|1)$/i;

/** The message is for the operator's log. The person is shown words of their own for the reason. */
function refuse(reason: OidcRefusalReason, message: string): Refusal {
  return new Refusal('forbidden', message, { reason });
}

function addressIn({ email }: Claims): string | undefined {
  // Tidying turns the Kelvin sign into a k, which would make another's address of this one.
  if (typeof email !== 'string' || email !== email.normalize('NFKC')) return undefined;
  const { data } = emailInput.safeParse(email);
  return /\p{Cf}/u.test(email) ? undefined : data;
}

/** The operator's trust makes up for a provider that is silent, and never overrules its "no". */
function vouchedAddress(sources: Claims[], trustsEmail: boolean): string {
  const email = sources.map(addressIn).find((address) => address !== undefined);
  if (email === undefined) {
    throw refuse(
      'no_email',
      'Neither the ID token nor userinfo has a usable email claim. Give the account an address, and the client the email scope.',
    );
  }

  // A claim speaks only for the address that it came with.
  const statements = sources
    .filter((claims) => addressIn(claims) === email)
    .flatMap((claims) => VERIFYING_CLAIMS.map((name) => ({ name, value: claims[name] })))
    .filter(({ value }) => value !== undefined && value !== null);

  const denial = statements.find(({ value }) => !YES.test(String(value)));
  if (denial !== undefined) {
    throw refuse(
      'unverified',
      `The provider says that ${email} is not verified (${denial.name} is not true). Verify it there.`,
    );
  }
  if (statements.length === 0 && !trustsEmail) {
    throw refuse(
      'unverified',
      `Nobody vouches for ${email}: the provider sent neither email_verified nor xms_edov. Have it send one, or set OIDC_TRUST_EMAIL=true if you control all its accounts.`,
    );
  }
  return email;
}

/** Answers the id of a new session. Providers differ in which of the two holds which claim. */
export async function signInWithOidc(
  ctx: Context,
  { idToken, userinfo }: { idToken: Claims; userinfo: Claims },
): Promise<string> {
  const email = vouchedAddress([userinfo, idToken], ctx.config.oidc?.trustsEmail ?? false);
  const user = await findKnownUser(ctx.db, email);
  if (user === null) throw refuse('no_role', `${email} is in no organization and is not staff.`);
  return startSession(ctx, ctx.db, { userId: user.id });
}
