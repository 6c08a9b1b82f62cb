import type { Queryable } from '@/lib/infra/database';

/** For a pause or a deletion, under `lockEndpoint`. A recovery must not come back with Resume. */
export async function stopRecoveries(tx: Queryable, endpointId: string, now: Date): Promise<void> {
  await tx.recovery.updateMany({
    where: { endpointId, status: 'running' },
    data: { status: 'stopped', endedAt: now },
  });
}
