import { systemActor } from '@/lib/access/actor';
import { shouldPause } from './health';
import { productById } from '@/lib/catalog/product';
import { isRefusal } from '@/lib/values/refusal';
import { SECOND } from '@/lib/values/time';
import { coalesce } from '@/lib/platform/coalesce';
import type { Queryable } from '@/lib/platform/database/database';
import { perContext, type Context } from '@/lib/context';
import { lockEndpoint } from './lock-endpoint';
import { pauseLocked } from '@/lib/endpoints/pause-endpoint';
import { notifyOwners, notifyOwnersOnceADay } from '@/lib/notifications/notify-owners';
import { writeAttempts, type EndedAttempt } from './write-attempts';

/** Sending goes on meanwhile, and a statement for each attempt would take time from it. */
const RECORD_EVERY_MS = 20;

const recordTogether = perContext((ctx) =>
  coalesce(
    async (attempts: EndedAttempt[]) => {
      await writeAttempts(ctx.prepared, attempts, ctx.clock.now());
      return attempts.map(() => undefined);
    },
    { spacingMs: RECORD_EVERY_MS },
  ),
);

/** The failure, the pause and the mail are one transaction, so no crash can make the loss silent. */
async function recordLastFailure(ctx: Context, tx: Queryable, last: EndedAttempt): Promise<void> {
  const { claim, deliveryId, result } = last;
  const { endpoint, lane } = await lockEndpoint(tx, claim, { includeDeleted: true });
  const now = ctx.clock.now();
  await writeAttempts(tx, [last], now);

  const { cause, error, status } = result;
  if (lane.fence !== claim.fence || lane.epoch !== claim.epoch) return;
  if (cause === null || error === null) return;

  const facts = { endpointId: claim.id, origin: claim.urlOrigin, cause, error, status };
  const failingSince = lane.failingSince ?? last.startedAt;
  if (shouldPause(productById(ctx.products, claim.productId), failingSince, now)) {
    await pauseLocked(ctx, tx, systemActor, endpoint, 'failures');
    const since = failingSince.toISOString();
    const mail = { kind: 'endpoint_paused', ...facts, failingSince: since } as const;
    await notifyOwners(tx, claim.organizationId, mail, now);
  } else {
    const mail = { kind: 'delivery_failed', ...facts, deliveryId } as const;
    await notifyOwnersOnceADay(tx, claim.organizationId, mail, now);
  }
}

/** An organization that was erased during the attempt has nothing left to record it in. */
function unlessErased(error: unknown): void {
  if (!isRefusal(error) || error.code !== 'not_found') throw error;
}

/** Resolves once the attempt is committed. Those that end together share one statement. */
export async function recordAttempt(ctx: Context, attempt: EndedAttempt): Promise<void> {
  if (attempt.next.kind === 'failed') {
    await ctx.db.$transaction((tx) => recordLastFailure(ctx, tx, attempt)).catch(unlessErased);
  } else {
    await recordTogether(ctx)(attempt);
  }
  ctx.metrics.attempts.inc({ result: attempt.result.cause ?? 'success' });
  ctx.metrics.attemptSeconds.observe(attempt.result.durationMs / SECOND);
}
