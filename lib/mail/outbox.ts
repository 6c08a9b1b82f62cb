import { addMs, DAY, MINUTE, SECOND } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { lifetimes } from '@/lib/identity';

/** Longer than a mail server may keep us waiting. After it, a dead worker's mail is due again. */
const CLAIM_MS = 2 * MINUTE;
const FIRST_RETRY_MS = 5 * SECOND;
const LONGEST_RETRY_MS = 15 * MINUTE;
/** A relay that is set up wrongly refuses everyone for good. This leaves time to mend it. */
const REFUSED_PATIENCE_MS = 7 * DAY;
const MAX_ERROR_LENGTH = 500;

export interface ClaimedMail {
  id: string;
  failures: number;
  isInvitation: boolean;
}

/** Sign-in mail that must not go: to a stranger, or to someone who has long given up waiting. */
export async function discardVoidMail(ctx: Context): Promise<void> {
  const staleBefore = addMs(ctx.clock.now(), -lifetimes.mailedLink);
  await ctx.db.$executeRaw`
    DELETE FROM mails
    WHERE sent_at IS NULL AND content->>'kind' = 'sign_in'
      AND (created_at < ${staleBefore} OR NOT EXISTS (SELECT FROM users WHERE email = recipient))`;
}

/** Turns each mail for "the operators" into one for each of them, once there is one. */
export async function addressOperatorMail(ctx: Context): Promise<void> {
  await ctx.db.$executeRaw`
    WITH operators AS (SELECT email FROM users WHERE staff_role = 'operator'),
    unaddressed AS (
      DELETE FROM mails
      WHERE sent_at IS NULL AND recipient IS NULL AND EXISTS (SELECT FROM operators)
      RETURNING organization_id, content, created_at, due_at
    )
    INSERT INTO mails (id, recipient, organization_id, content, created_at, due_at)
    SELECT gen_random_uuid(), operators.email, unaddressed.* FROM unaddressed, operators`;
}

/**
 * Takes the next due mail from other workers' sight, sign-in links first as someone waits for
 * those. A mail that has failed since `startedAt` is left for the next run, so that a run ends.
 */
export async function claimMail(ctx: Context, startedAt: Date): Promise<ClaimedMail | null> {
  const now = ctx.clock.now();
  const [mail] = await ctx.db.$queryRaw<ClaimedMail[]>`
    UPDATE mails SET due_at = ${addMs(now, CLAIM_MS)}
    WHERE id = (
      SELECT id FROM mails
      WHERE sent_at IS NULL AND recipient IS NOT NULL
        AND due_at <= ${now} AND (failures = 0 OR due_at <= ${startedAt})
      ORDER BY content->>'kind' = 'sign_in' DESC, due_at, id
      LIMIT 1 FOR UPDATE SKIP LOCKED
    )
    RETURNING id, failures, content->>'kind' = 'invitation' AS "isInvitation"`;
  return mail ?? null;
}

/** Makes a claimed mail due again, with no failure counted. */
export async function releaseMail(ctx: Context, { id }: ClaimedMail): Promise<void> {
  await ctx.db.mail.updateMany({ where: { id }, data: { dueAt: ctx.clock.now() } });
}

/** Lets the People page tell whether an invitation got through. */
async function noteInvitation(ctx: Context, mail: ClaimedMail, hasFailed: boolean): Promise<void> {
  if (!mail.isInvitation) return;
  await ctx.db.$executeRaw`
    UPDATE memberships SET invitation_failed = ${hasFailed}
    FROM mails JOIN users ON users.email = mails.recipient
    WHERE mails.id = ${mail.id}::uuid
      AND memberships.organization_id = mails.organization_id AND user_id = users.id`;
}

export async function markSent(ctx: Context, mail: ClaimedMail): Promise<void> {
  await noteInvitation(ctx, mail, false);
  await ctx.db.mail.updateMany({
    where: { id: mail.id },
    data: { sentAt: ctx.clock.now(), lastError: null },
  });
}

/** For a mail whose recipient was just refused for good. Answers whether it was discarded. */
export async function discardIfOld(ctx: Context, { id }: ClaimedMail): Promise<boolean> {
  const createdAt = { lt: addMs(ctx.clock.now(), -REFUSED_PATIENCE_MS) };
  const { count } = await ctx.db.mail.deleteMany({ where: { id, createdAt } });
  return count > 0;
}

export async function markFailed(ctx: Context, mail: ClaimedMail, error: unknown): Promise<void> {
  const wait = Math.min(FIRST_RETRY_MS * 2 ** mail.failures, LONGEST_RETRY_MS);
  const message = error instanceof Error ? error.message : String(error);
  await noteInvitation(ctx, mail, true);
  await ctx.db.mail.updateMany({
    where: { id: mail.id },
    data: {
      failures: mail.failures + 1,
      dueAt: addMs(ctx.clock.now(), wait),
      lastError: message.slice(0, MAX_ERROR_LENGTH).replaceAll('\0', '').toWellFormed(),
    },
  });
}
