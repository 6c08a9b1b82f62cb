import type { JobName } from '@/lib/platform/queue';
import type { Context } from '@/lib/context';
import { advanceOperation } from '@/lib/operations';
import { eraseSomeHistory, pruneHistory, pruneRecords, type EraseJob } from '@/lib/retention';
import { closeDueWindows, STRAGGLER_WAIT_MS } from '@/lib/delivery';
import { addMs } from '@/lib/values/time';
import { warnOfExpiringCertificates } from '@/lib/endpoints';

const PRUNE_CRON = '*/5 * * * *';
const CONCURRENT_OPERATIONS = 2;
/** After this many steps an operation lets those that wait go first. The next round wakes it again. */
const STEPS_PER_TURN = 100;
/** A job is announced by a notification. Polling is for one that was missed. */
const polling = { pollingIntervalSeconds: 5, notifyPollingIntervalSeconds: 5 };

/** Its libraries and texts are loaded at first use, so that a worker starts to send sooner. */
const loadMail = (): Promise<typeof import('@/lib/mail')> => import('@/lib/mail');

/** Takes steps until there are no more, or the worker is told to stop. Returns whether it finished. */
async function stepThrough(
  step: () => Promise<boolean>,
  stop: AbortSignal,
  maxSteps = Infinity,
): Promise<boolean> {
  for (let taken = 0; taken < maxSteps && !stop.aborted; taken += 1) {
    if (!(await step())) return true;
  }
  return false;
}

/** Starts the handlers of all jobs but the shards. Returns what waits for them to end. */
export async function startJobs(ctx: Context, stop: AbortSignal): Promise<() => Promise<void>> {
  const { boss } = ctx.queue;
  const started: JobName[] = [];

  async function handle<Data>(
    name: JobName,
    run: (data: Data) => Promise<unknown>,
    localConcurrency = 1,
  ): Promise<void> {
    await boss.work<Data>(name, { ...polling, localConcurrency }, async (jobs) => {
      try {
        for (const job of jobs) await run(job.data);
      } catch (err) {
        ctx.log.warn({ err, job: name }, 'A job failed, and will be run again');
        throw err;
      }
    });
    started.push(name);
  }

  await handle('summarize', () => stepThrough(() => closeDueWindows(ctx), stop));

  await handle<{ key: string }>(
    'operation',
    ({ key }) => stepThrough(() => advanceOperation(ctx, key), stop, STEPS_PER_TURN),
    CONCURRENT_OPERATIONS,
  );

  await handle<EraseJob>('erase', async (job) => {
    const finished = await stepThrough(() => eraseSomeHistory(ctx.db, job), stop);
    if (!finished) await boss.send('erase', job);
  });

  await handle('prune', async () => {
    await pruneRecords(ctx);
    await warnOfExpiringCertificates(ctx);
    // With a mail server, the mail job does this.
    if (ctx.config.smtpUrl === null) {
      const { discardVoidMail } = await loadMail();
      await discardVoidMail(ctx);
    }
    await pruneHistory(ctx, stop);
  });
  await boss.schedule('prune', PRUNE_CRON);

  if (ctx.config.smtpUrl !== null) {
    await handle('mail', async () => {
      const { sendDueMail } = await loadMail();
      await sendDueMail(ctx, stop);
    });
  }

  return async () => {
    await Promise.all(started.map((name) => boss.offWork(name, { wait: true })));
  };
}

/** Wakes a job for all that is due, which is why a lost wake-up only costs time. */
export async function wakeDueJobs(ctx: Context): Promise<void> {
  const now = ctx.clock.now();
  const jobs = await ctx.prepared.$queryRaw<
    { job: 'summarize' | 'mail' | 'operation'; key: string }[]
  >`
    SELECT 'summarize' AS job, 'summarize' AS key
    WHERE (SELECT min(window_to) FROM endpoints) <= ${addMs(now, -STRAGGLER_WAIT_MS)}
    UNION ALL
    SELECT 'mail', 'mail'
    WHERE ${ctx.config.smtpUrl !== null} AND EXISTS (SELECT FROM mails WHERE sent_at IS NULL AND due_at <= ${now})
    UNION ALL
    SELECT 'operation', id::text FROM operations WHERE status = 'running'`;
  for (const { job, key } of jobs) await ctx.queue.wake(job, key);
}
