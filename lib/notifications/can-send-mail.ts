import type { Context } from '@/lib/context';

/** Mail leaves from a worker, whose settings may differ from this process's. */
export async function canSendMail(ctx: Context): Promise<boolean> {
  if (ctx.config.smtpUrl !== null) return true;
  return (await ctx.db.workerPresence.count({ where: { sendsMail: true } })) > 0;
}
