import { createMailer, isRecipientRefused, type Mailer } from './mailer';
import type { Context } from '@/lib/context';
import { composeMail } from './compose-mail';
import {
  addressOperatorMail,
  claimMail,
  discardIfOld,
  discardVoidMail,
  markFailed,
  markSent,
  type ClaimedMail,
} from './outbox';

async function sendOne(ctx: Context, send: Mailer, claimed: ClaimedMail): Promise<void> {
  try {
    const mail = await composeMail(ctx, claimed.id);
    if (mail === null) {
      await ctx.db.mail.deleteMany({ where: { id: claimed.id } });
      return;
    }
    await send(mail);
  } catch (err) {
    if (isRecipientRefused(err) && (await discardIfOld(ctx, claimed))) {
      ctx.log.error({ err, mailId: claimed.id }, 'Gave up on an e-mail whose recipient is refused');
      return;
    }
    ctx.log.warn({ err, mailId: claimed.id }, 'An e-mail could not be sent, and will be retried');
    await markFailed(ctx, claimed, err);
    return;
  }
  await markSent(ctx, claimed);
}

/** Sends what is due, at least once. After `signal`, it finishes the mail in hand and returns. */
export async function sendDueMail(ctx: Context, signal?: AbortSignal): Promise<void> {
  await discardVoidMail(ctx);
  const { smtpUrl, mailFrom } = ctx.config;
  if (smtpUrl === null) return;

  await addressOperatorMail(ctx);
  const send = createMailer(smtpUrl, mailFrom);
  const startedAt = ctx.clock.now();
  while (!signal?.aborted) {
    const claimed = await claimMail(ctx, startedAt);
    if (claimed === null) return;
    await sendOne(ctx, send, claimed);
  }
}
