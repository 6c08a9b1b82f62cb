// Withdrawing. The marks that stop the events are made before the answer, and the steps then take
// the events out of the queue. Erasing starts in the same way.
import { setTimeout as sleep } from 'node:timers/promises';
import { authorize, type Actor } from '@/lib/access';
import { recordChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { countArrived, lockHistories, markWithdrawn, settleWithdrawn } from '@/lib/delivery';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { parseInput } from '@/lib/values/parse-input';
import { auditDetailsOf, startOperation, wakeOperation, type Started } from '../operation';
import { markDoneUpTo, nextEvents, previewEvents, type PinnedEvent } from '../selected-events';
import { selectEvents, selectionInput, type Selected, type SelectionInput } from '../selection';

const { sql } = Prisma;

/** Their organizations cannot publish during a step. */
const EVENTS_PER_STEP = 500;

export interface Withdrawn extends Started {
  /** How many of the events had arrived at an endpoint already. */
  arrived: number;
}

interface Withdrawal {
  kind: 'withdraw' | 'erase';
  wanted: SelectionInput & { contains?: string };
  selected: Selected;
  /**
   * What else belongs in the transaction that starts the operation. It comes first, so that it can
   * lock the history before the operation's row holds the organization.
   */
  besides?: (tx: Queryable) => Promise<void>;
}

async function preview(ctx: Context, selected: Selected): Promise<Withdrawn> {
  const found = await previewEvents(ctx.db, selected);
  const arrived = await countArrived(ctx.db, sql`SELECT id FROM events WHERE ${selected.where}`);
  return { ...found, operationId: null, arrived };
}

/** The steps empty the operation's list, so its ids are kept, as one text that is cheap to carry. */
async function readIds(tx: Queryable, operation: Row.Operation): Promise<Prisma.Sql> {
  const [{ ids }] = await tx.$queryRaw<[{ ids: string }]>`
    SELECT coalesce(string_agg(event_id, ' '), '') AS ids FROM operation_events
    WHERE operation_id = ${operation.id}::uuid`;
  return sql`SELECT string_to_table(${ids}::text, ' ') AS id`;
}

/**
 * An erasure that is asked again, as after a crash, finds nothing of what the first has erased. Its
 * answer must wait all the same, as the first never got to its own.
 */
async function hasUnansweredErasure(db: Queryable): Promise<boolean> {
  const where = { kind: 'erase', total: { gt: 0 }, arrived: null } as const;
  return (await db.operation.count({ where })) > 0;
}

/** Answers only when no worker can start an attempt with any of the events. */
export async function startWithdrawal(
  ctx: Context,
  actor: Actor,
  { kind, wanted, selected, besides }: Withdrawal,
): Promise<Withdrawn> {
  if (wanted.dry_run) return preview(ctx, selected);

  const { operation, ids } = await ctx.db.$transaction(async (tx) => {
    await besides?.(tx);
    const operation = await startOperation(ctx, tx, actor, selected, { kind });
    await recordChange(tx, actor, {
      at: operation.createdAt,
      organizationId: operation.organizationId,
      action: kind === 'erase' ? 'events_erased' : 'events_withdrawn',
      details: {
        ...(operation.organizationId === null &&
          operation.productId !== null && { product: operation.productId }),
        ...auditDetailsOf(operation, wanted),
        ...(wanted.contains !== undefined && { byText: true }),
      },
    });
    await markWithdrawn(tx, operation);
    return { operation, ids: await readIds(tx, operation) };
  });

  const started = await wakeOperation(ctx, operation);
  if (operation.total > 0 || (await hasUnansweredErasure(ctx.db)))
    await sleep(ctx.config.readAheadMs);
  const arrived = await countArrived(ctx.db, ids);
  await ctx.db.operation.updateMany({ where: { id: operation.id }, data: { arrived } });
  return { ...started, arrived };
}

/** From its answer on, no new attempt carries a selected event, and nothing brings one back. */
export async function withdrawEvents(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Withdrawn> {
  authorize(actor, 'withdraw_events');
  const wanted = parseInput(selectionInput, input);
  const selected = await selectEvents(ctx, actor, wanted);
  return startWithdrawal(ctx, actor, { kind: 'withdraw', wanted, selected });
}

/**
 * Whoever asked may die before answering, so the first step counts too, while the list is whole. The
 * answer's count is made later, and has the last word.
 */
async function noteArrived(tx: Queryable, { id }: Row.Operation): Promise<void> {
  const listed = sql`SELECT event_id AS id FROM operation_events WHERE operation_id = ${id}::uuid`;
  const arrived = await countArrived(tx, listed);
  await tx.operation.updateMany({ where: { id, arrived: null }, data: { arrived } });
}

/** A step. `afterwards` gets the events once they have left the queue. */
export async function withdrawSome(
  ctx: Context,
  tx: Queryable,
  operation: Row.Operation,
  afterwards?: (events: PinnedEvent[]) => Promise<void>,
): Promise<boolean> {
  if (operation.arrived === null) {
    await noteArrived(tx, operation);
    return true;
  }

  const events = await nextEvents(tx, operation, EVENTS_PER_STEP);
  const last = events.at(-1);
  if (last === undefined) return false;

  await lockHistories(
    tx,
    events.map(({ organizationId }) => organizationId),
  );
  if (await settleWithdrawn(ctx, tx, events)) {
    await afterwards?.(events);
    await markDoneUpTo(tx, operation, last);
  }
  return true;
}
