import { reachEndpoint, type Actor, type EndpointWithOrganization } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { lockEndpoint, lockHistory, refuseIfPaused } from '@/lib/delivery';
import { Prisma } from '@/lib/platform/database/database';
import { selectMissed, selectSince, type Selection } from '@/lib/recovery';
import { newUuid } from '@/lib/values/ids';
import { parseInput } from '@/lib/values/parse-input';
import { auditDetailsOf, createOperation, wakeOperation, type Started } from '../operation';
import { usesQuotaAt } from '../quota';
import { pinEvents, sampleEvents } from '../selected-events';
import {
  boundsAt,
  conditionsIn,
  narrow,
  refuseReversedRange,
  selectEventsAt,
  selectionInput,
  type Selected,
  type SelectionInput,
} from '../selection';
import { countRecoverable, lostEventIdsSql, type RecoveryCount } from './count-recoverable';

const { sql } = Prisma;

export type RecoveryStarted = Started & RecoveryCount;

interface Losses {
  selection: Selection;
  /** The events among them. Only a narrowed recovery is held to this list. */
  events: Selected;
  isNarrowed: boolean;
}

function selectRange(
  endpoint: EndpointWithOrganization,
  { from, to }: SelectionInput,
  now: Date,
): Selection {
  refuseReversedRange({ from, to });
  const selection = from ? selectSince(from, now) : selectMissed(endpoint, now);
  return to && to < selection.rangeTo ? { ...selection, rangeTo: to } : selection;
}

/**
 * A range alone also takes lost summaries, and goes by when a delivery was made. With any other
 * condition it is a selection of events like that of the other operations.
 */
async function selectLosses(
  ctx: Context,
  actor: Actor,
  endpoint: EndpointWithOrganization,
  wanted: SelectionInput,
): Promise<Losses> {
  const now = ctx.clock.now();
  const isNarrowed = conditionsIn(wanted).some((name) => name !== 'from' && name !== 'to');
  const selection = isNarrowed ? selectSince(new Date(0), now) : selectRange(endpoint, wanted, now);
  const lostIds = await lostEventIdsSql(ctx.db, endpoint, selection);
  const isLost = sql`events.id = ANY(ARRAY(${lostIds}))`;
  if (!isNarrowed) {
    return { selection, events: { bounds: boundsAt(endpoint), where: isLost }, isNarrowed };
  }

  const events = narrow(await selectEventsAt(ctx, actor, endpoint, wanted), isLost);
  const among = sql`SELECT events.id FROM events WHERE ${events.where}`;
  return { selection: { ...selection, among }, events, isNarrowed };
}

/** Counts what an endpoint has missed, or the selected part of that, and has the worker send it. */
export async function recoverEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown = {},
): Promise<RecoveryStarted> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(selectionInput, input);
  refuseIfPaused(reached);

  const { selection, events, isNarrowed } = await selectLosses(ctx, actor, reached, wanted);
  const usesQuota = usesQuotaAt(reached, actor);
  if (wanted.dry_run) {
    const counted = await countRecoverable(ctx, ctx.db, reached, selection, usesQuota);
    const sample = counted.count === 0 ? [] : await sampleEvents(ctx.db, events);
    return { ...counted, sample, operationId: null };
  }

  const { counted, operation } = await ctx.db.$transaction(async (tx) => {
    // Two who ask at once count in turn. Publishing does not wait for this lock, nor for the count.
    await lockHistory(tx, reached.organizationId);
    const counted = await countRecoverable(ctx, tx, reached, selection, usesQuota);
    const operationId = newUuid(ctx.clock.now());
    if (isNarrowed && counted.count > 0) await pinEvents(tx, operationId, events);

    const { endpoint } = await lockEndpoint(tx, reached);
    refuseIfPaused(endpoint);
    const operation = await createOperation(ctx, tx, actor, {
      ...{ id: operationId, kind: 'recover', total: counted.count },
      ...{ ...events.bounds, endpointId: endpoint.id, usesQuota },
    });
    if (counted.count === 0) return { counted, operation };

    const { among: _among, ...range } = selection;
    await tx.recovery.create({ data: { ...range, isNarrowed, id: operationId } });
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_recovered', {
      to: selection.rangeTo.toISOString(),
      ...auditDetailsOf(operation, wanted),
    });
    return { counted, operation };
  });
  return { ...counted, ...(await wakeOperation(ctx, operation)) };
}
