import type { Queryable } from '@/lib/platform/database/database';
import { cancelSome } from './cancel-queued';
import { startEpoch } from './lock-endpoint';

/**
 * For an endpoint that has just been paused or deleted, under `lockEndpoint`. Of a deep backlog it
 * cancels only the first part.
 */
export async function stopSending(
  tx: Queryable,
  endpointId: string,
  now: Date,
  options: { clearFailure: boolean },
): Promise<void> {
  await startEpoch(tx, endpointId, options);
  // A recovery must not come back with Resume.
  await tx.recovery.updateMany({
    where: { endpointId, status: 'running' },
    data: { status: 'stopped', endedAt: now },
  });
  await cancelSome(tx, endpointId, now);
}
