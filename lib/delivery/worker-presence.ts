import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

export type WorkerIdentity = Pick<Row.WorkerPresence, 'id' | 'host' | 'startedAt'>;

/** Tells the overview and `postbode doctor` that this worker is alive. */
export async function reportPresence(ctx: Context, worker: WorkerIdentity): Promise<void> {
  const seenAt = ctx.clock.now();
  await ctx.db.workerPresence.upsert({
    where: { id: worker.id },
    create: { ...worker, seenAt, sendsMail: ctx.config.smtpUrl !== null },
    update: { seenAt },
  });
}

export async function withdrawPresence(ctx: Context, worker: WorkerIdentity): Promise<void> {
  await ctx.db.workerPresence.deleteMany({ where: { id: worker.id } });
}
