// How an operation starts and ends, whatever its kind.
import { isDeepStrictEqual } from 'node:util';
import type { Actor } from '@/lib/access';
import { labelOf, type AuditDetails } from '@/lib/audit';
import type { Context } from '@/lib/context';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { newUuid } from '@/lib/values/ids';
import { pinEvents, type Preview } from './selected-events';
import type { Bounds, Selected, SelectionInput } from './selection';

/**
 * One short step of a kind of operation, in a transaction of its own. Returns false when nothing is
 * left to do. What is left must follow from the tables, so that it goes on after a crash.
 */
export type Step = (ctx: Context, tx: Queryable, operation: Row.Operation) => Promise<boolean>;

/** What every action answers. */
export interface Started {
  count: number;
  /** Null for a dry run. */
  operationId: string | null;
  /** Only of a dry run. */
  sample?: Preview['sample'];
}

type Plan = Pick<Row.Operation, 'kind'> & Partial<Pick<Row.Operation, 'endpointId' | 'usesQuota'>>;

/**
 * One with nothing to do is stored as finished, so that a caller can follow every answer alike. Its
 * row holds off the organization's deletion, so a caller who needs `lockEndpoint` takes that first.
 */
export function createOperation(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  facts: Plan & Bounds & Pick<Row.Operation, 'id' | 'total'>,
): Promise<Row.Operation> {
  const now = ctx.clock.now();
  const ending = facts.total === 0 ? ({ status: 'finished', endedAt: now } as const) : {};
  return tx.operation.create({
    data: { ...facts, ...ending, actorLabel: labelOf(actor), createdAt: now },
  });
}

/** Lists the events and stores their operation. Call `wakeOperation` after the commit. */
export async function startOperation(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  selected: Selected,
  plan: Plan,
): Promise<Row.Operation> {
  const id = newUuid(ctx.clock.now());
  const total = await pinEvents(tx, id, selected);
  return createOperation(ctx, tx, actor, { ...plan, ...selected.bounds, id, total });
}

export async function wakeOperation(ctx: Context, operation: Row.Operation): Promise<Started> {
  if (operation.status === 'running') await ctx.queue.wake('operation', operation.id);
  return { count: operation.total, operationId: operation.id };
}

/** Of a recovery or a replay. */
export function endpointOf(tx: Queryable, { id }: Row.Operation): Promise<Row.Endpoint> {
  return tx.endpoint.findFirstOrThrow({ where: { operations: { some: { id } } } });
}

/** A pause may have stopped it while its step waited for the endpoint's lock. */
export async function isStillRunning(tx: Queryable, { id }: Row.Operation): Promise<boolean> {
  return (await tx.operation.count({ where: { id, status: 'running' } })) > 0;
}

/** What a step has chosen before it got the endpoint's lock holds only if this is so. */
export function takesTheSame(before: Row.Endpoint, after: Row.Endpoint): boolean {
  const names = ['mode', 'eventTypes', 'channels', 'filter'] as const;
  return names.every((name) => isDeepStrictEqual(before[name], after[name]));
}

/** For the audit log, which outlasts an erasure. So it says that a reference was given, not which. */
export function auditDetailsOf(operation: Row.Operation, wanted: SelectionInput): AuditDetails {
  const { types, reference, ids, outcome, from, to } = wanted;
  return {
    operationId: operation.id,
    count: operation.total,
    ...(types && { types }),
    ...(reference && { byReference: true }),
    ...(ids && { byIds: ids.length }),
    ...(outcome && { outcome }),
    ...(from && { from: from.toISOString() }),
    ...(to && { to: to.toISOString() }),
  };
}
