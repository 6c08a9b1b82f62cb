import { STRAGGLER_WAIT_MS } from './summaries/summary-window';
import { addMs } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { findDueLanes } from './find-due-lanes';

interface DueJob {
  job: 'summarize' | 'mail' | 'recover';
  key: string;
}

/** Wakes a job for all that is due. It is how retries start, and why a lost wake-up only costs time. */
export async function sweep(ctx: Context): Promise<void> {
  await ctx.queue.wakeLanes(await findDueLanes(ctx));

  const now = ctx.clock.now();
  const jobs = await ctx.prepared.$queryRaw<DueJob[]>`
    SELECT 'summarize' AS job, 'summarize' AS key
    WHERE (SELECT min(window_to) FROM endpoints) <= ${addMs(now, -STRAGGLER_WAIT_MS)}
    UNION ALL
    SELECT 'mail', 'mail'
    WHERE ${ctx.config.smtpUrl !== null} AND EXISTS (SELECT FROM mails WHERE sent_at IS NULL AND due_at <= ${now})
    UNION ALL
    SELECT 'recover', id::text FROM recoveries WHERE status = 'running'`;
  for (const { job, key } of jobs) await ctx.queue.wake(job, key);
}
