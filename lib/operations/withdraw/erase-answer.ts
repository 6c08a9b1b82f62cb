import { reachEndpoint, type Actor } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { lockHistory, replaceAnswer } from '@/lib/delivery';
import { notFound } from '@/lib/values/refusal';
import type { AttemptRef } from '@/lib/values/svix-ids';

/** The word that Svix's users know from its API. */
const ERASED_ANSWER = 'EXPUNGED';

/** Removes what a receiver answered to one attempt. Its status and its time stay. */
export async function eraseAnswer(
  ctx: Context,
  actor: Actor,
  { endpointId, deliveryId, number }: AttemptRef & { endpointId: string },
): Promise<void> {
  const endpoint = await reachEndpoint(ctx, actor, endpointId, 'withdraw_events', {
    includeDeleted: true,
  });

  await ctx.db.$transaction(async (tx) => {
    await lockHistory(tx, endpoint.organizationId);
    if ((await tx.delivery.count({ where: { id: deliveryId, endpointId } })) === 0)
      throw notFound('attempt');
    await replaceAnswer(tx, { deliveryId, number }, ERASED_ANSWER);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'answer_erased', { deliveryId });
  });
}
