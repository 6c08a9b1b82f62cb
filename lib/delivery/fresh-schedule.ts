import type { Prisma } from '@/lib/platform/database/database';

/** The change that makes an ended delivery due again, with all of its retries ahead. */
export function freshSchedule(
  now: Date,
  { background }: { background: boolean },
): Prisma.DeliveryUpdateManyMutationInput {
  return {
    status: 'pending',
    failures: 0,
    dueAt: now,
    endedAt: null,
    cancelReason: null,
    background,
  };
}
