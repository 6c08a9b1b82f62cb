import { z } from 'zod';
import { can, reachEndpoint, type Actor } from '@/lib/access';
import { parseInput, timeInput } from '@/lib/values/parse-input';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { recordEndpointChange } from '@/lib/audit';
import { countRecoverable, type RecoveryCount } from './count-recoverable';
import { selectMissed, selectSince, type Selection } from '@/lib/recovery';
import { newUuid } from '@/lib/values/ids';
import { createOperation, wakeOperation } from '../operation';
import { refuseReversedRange } from '../selection';
import { lockEndpoint, lockHistory, refuseIfPaused } from '@/lib/delivery';

export type { RecoveryCount };

export const recoverEndpointInput = z.strictObject({
  from: timeInput
    .nullish()
    .describe(
      "Goes by an event's receipt, or a delivery's making. Without it, all that the endpoint's `missed` counts.",
    ),
  to: timeInput.nullish().describe('Not included. By default, now.'),
  dry_run: z.boolean().default(false).describe('Only count.'),
});

function toSelection(
  endpoint: Row.Endpoint,
  { from, to }: z.output<typeof recoverEndpointInput>,
  now: Date,
): Selection {
  refuseReversedRange({ from, to });
  const selection = from ? selectSince(from, now) : selectMissed(endpoint, now);
  return to && to < selection.rangeTo ? { ...selection, rangeTo: to } : selection;
}

/** Counts what an endpoint has missed, in all or in a range of time, and has the worker send it. */
export async function recoverEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown = {},
): Promise<RecoveryCount> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(recoverEndpointInput, input);
  refuseIfPaused(reached);

  const selection = toSelection(reached, wanted, ctx.clock.now());
  const usesQuota = reached.environment === 'live' && !can(actor, 'recover_past_quota');
  if (wanted.dry_run) return countRecoverable(ctx, ctx.db, reached, selection, usesQuota);

  const { counted, operation } = await ctx.db.$transaction(async (tx) => {
    // Two who ask at once count in turn. Publishing does not wait for this lock, nor for the count.
    await lockHistory(tx, reached.organizationId);
    const counted = await countRecoverable(ctx, tx, reached, selection, usesQuota);
    if (counted.count === 0) return { counted, operation: null };

    const { endpoint } = await lockEndpoint(tx, reached);
    refuseIfPaused(endpoint);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_recovered', {
      count: counted.count,
      ...(wanted.from && { from: wanted.from.toISOString() }),
      to: selection.rangeTo.toISOString(),
    });
    const operation = await createOperation(ctx, tx, actor, {
      id: newUuid(ctx.clock.now()),
      kind: 'recover',
      productId: endpoint.organization.productId,
      environment: endpoint.environment,
      organizationId: endpoint.organizationId,
      endpointId: endpoint.id,
      usesQuota,
      total: counted.count,
    });
    await tx.recovery.create({ data: { ...selection, id: operation.id } });
    return { counted, operation };
  });
  if (operation !== null) await wakeOperation(ctx, operation);
  return counted;
}
