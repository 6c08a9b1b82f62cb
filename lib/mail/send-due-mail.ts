// Empties the outbox. One connection goes first, and more join it once the server has taken a mail,
// so a server that is down or a wrong password costs one connection at a time.
import type { Context } from '@/lib/context';
import { composeMail } from './compose-mail';
import { openMailer, recipientStatus, type Mailer } from './mailer';
import {
  addressOperatorMail,
  claimMail,
  discardIfOld,
  discardVoidMail,
  markFailed,
  markSent,
  releaseMail,
  type ClaimedMail,
} from './outbox';

/** With these, 1,000 mails leave within a minute though the server takes a second over each. */
const MAX_CONNECTIONS = 20;

interface Run {
  ctx: Context;
  /** The next mail, or null when there is none or the worker is told to stop. */
  claim(): Promise<ClaimedMail | null>;
}

type Outcome = { kind: 'sent' | 'void' } | { kind: 'failed'; error: unknown };

/** Records all but a failure, whose meaning depends on the connection. */
async function sendOne(ctx: Context, mailer: Mailer, claimed: ClaimedMail): Promise<Outcome> {
  try {
    const mail = await composeMail(ctx, claimed.id);
    if (mail === null) {
      await ctx.db.mail.deleteMany({ where: { id: claimed.id } });
      return { kind: 'void' };
    }
    await mailer.send(mail);
  } catch (error) {
    return { kind: 'failed', error };
  }
  await markSent(ctx, claimed);
  return { kind: 'sent' };
}

async function recordFailure(ctx: Context, claimed: ClaimedMail, err: unknown): Promise<void> {
  await markFailed(ctx, claimed, err);
  const isRefusedForGood = (recipientStatus(err) ?? 0) >= 500;
  if (isRefusedForGood && (await discardIfOld(ctx, claimed))) {
    ctx.log.error({ err, mailId: claimed.id }, 'Gave up on an e-mail whose recipient is refused');
  } else {
    ctx.log.warn({ err, mailId: claimed.id }, 'An e-mail could not be sent, and will be retried');
  }
}

/** Answers whether it stopped at a mail that was sent, which it does only if asked to. */
async function sendOnFirstConnection(
  run: Run,
  mailer: Mailer,
  until: 'sent' | 'empty',
): Promise<boolean> {
  for (let claimed = await run.claim(); claimed !== null; claimed = await run.claim()) {
    const outcome = await sendOne(run.ctx, mailer, claimed);
    if (outcome.kind === 'failed') await recordFailure(run.ctx, claimed, outcome.error);
    if (outcome.kind === until) return true;
  }
  return false;
}

/** A server may allow only a few connections. One too many hands its mail back, and gives up. */
async function sendOnExtraConnection(run: Run, mailer: Mailer): Promise<void> {
  for (let claimed = await run.claim(); claimed !== null; claimed = await run.claim()) {
    const outcome = await sendOne(run.ctx, mailer, claimed);
    if (outcome.kind !== 'failed') continue;
    if (recipientStatus(outcome.error) === null) return releaseMail(run.ctx, claimed);
    await recordFailure(run.ctx, claimed, outcome.error);
  }
}

async function sendOnAll(run: Run, first: Mailer, extras: Mailer[]): Promise<void> {
  // All must have ended before a fault of the database ends the run and closes their connections.
  const results = await Promise.allSettled([
    sendOnFirstConnection(run, first, 'empty'),
    ...extras.map((mailer) => sendOnExtraConnection(run, mailer).finally(() => mailer.close())),
  ]);
  const fault = results.find((result) => result.status === 'rejected');
  if (fault !== undefined) throw fault.reason;
}

/** Sends what is due, at least once. After `signal`, it finishes the mails in hand and returns. */
export async function sendDueMail(ctx: Context, signal?: AbortSignal): Promise<void> {
  await discardVoidMail(ctx);
  const { smtpUrl, mailFrom } = ctx.config;
  if (smtpUrl === null) return;

  await addressOperatorMail(ctx);
  const startedAt = ctx.clock.now();
  const run: Run = { ctx, claim: async () => (signal?.aborted ? null : claimMail(ctx, startedAt)) };
  const open = (): Mailer => openMailer(smtpUrl, mailFrom);
  const first = open();
  try {
    if (!(await sendOnFirstConnection(run, first, 'sent'))) return;
    await sendOnAll(run, first, Array.from({ length: MAX_CONNECTIONS - 1 }, open));
    // What was handed back after the first connection had found nothing more.
    await sendOnFirstConnection(run, first, 'empty');
  } finally {
    first.close();
  }
}
