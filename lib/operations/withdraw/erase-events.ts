// Erasing: a withdrawal that also removes the events' data, and every copy of it.
import { authorize, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { eraseAnswers, eraseBatchCopies, eraseOwnCopies, lockHistory } from '@/lib/delivery';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import {
  eraseContents,
  eraseKeys,
  eraseNotesByReference,
  eraseNotesByText,
} from '@/lib/publishing';
import { groupBy } from '@/lib/values/group-by';
import { timeOfEventId, uuidFloor } from '@/lib/values/ids';
import { parseInput, storableText } from '@/lib/values/parse-input';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { addMs, HOUR } from '@/lib/values/time';
import type { PinnedEvent } from '../selected-events';
import { narrow, selectEvents, selectionInput, type Bounds } from '../selection';
import { patternInJson, patternOf } from './text-pattern';
import { startWithdrawal, withdrawSome, type Withdrawn } from './withdraw-events';
import type { z } from 'zod';

const { sql } = Prisma;

const MAX_TEXT_LENGTH = 200;
const BATCHES_PER_SWEEP = 200;
const SWEEPS_PER_STEP = 20;
/** A batch has its id from the worker's clock, which may be behind the publisher's. */
const CLOCK_MARGIN_MS = HOUR;

export const eraseEventsInput = selectionInput
  .extend({
    contains: storableText
      .trim()
      .min(1, 'must not be empty')
      .max(MAX_TEXT_LENGTH, `must not be longer than ${MAX_TEXT_LENGTH} characters`)
      .optional()
      .describe(
        'Only events with this text anywhere in `data`, in upper or lower case. Needs `organization`.',
      ),
  })
  .refine(({ contains, organization }) => contains === undefined || organization !== undefined, {
    path: ['organization'],
    error: 'is needed with contains, which searches one organization',
    params: { reason: 'contains_needs_organization' },
  });

/**
 * What was searched for may also be where no selected event leads: in the note of a publish that
 * was refused, or in the key of another event or the answer to it. It is never stored, so this
 * cannot wait for the steps.
 */
async function eraseMentions(
  tx: Queryable,
  bounds: Bounds,
  { reference, contains }: z.output<typeof eraseEventsInput>,
): Promise<void> {
  const { organizationId, environment } = bounds;
  if (organizationId !== null) await lockHistory(tx, organizationId);
  if (reference !== undefined) await eraseNotesByReference(tx, bounds, reference);
  if (contains === undefined || organizationId === null) return;

  const pattern = patternOf(contains);
  await eraseNotesByText(tx, bounds, pattern);
  await eraseKeys(tx, { organizationId, environment }, pattern);
  await eraseAnswers(tx, { organizationId, environment }, pattern);
}

/** That the events existed, and their outcomes, stay. */
export async function eraseEvents(ctx: Context, actor: Actor, input: unknown): Promise<Withdrawn> {
  authorize(actor, 'withdraw_events');
  const wanted = parseInput(eraseEventsInput, input);
  let selected = await selectEvents(ctx, actor, wanted);
  if (wanted.contains !== undefined) {
    selected = narrow(selected, sql`events.data ~ ${patternInJson(wanted.contains)}`);
  }
  return startWithdrawal(ctx, actor, {
    kind: 'erase',
    wanted,
    selected,
    besides: (tx) => eraseMentions(tx, selected.bounds, wanted),
  });
}

/** Notes where to start in each organization that has made batches since these events came. */
async function planSweeps(
  tx: Queryable,
  operation: Row.Operation,
  events: readonly PinnedEvent[],
): Promise<void> {
  const starts = [...groupBy(events, (event) => event.organizationId)].map(([id, [oldest]]) => ({
    id,
    after: uuidFloor(addMs(timeOfEventId(oldest?.eventId ?? ''), -CLOCK_MARGIN_MS)),
  }));
  await tx.$executeRaw`
    INSERT INTO batch_sweeps (operation_id, organization_id, after_id)
    SELECT ${operation.id}::uuid, id, after FROM ${jsonRows(starts, { id: 'int', after: 'uuid' })} start
    WHERE id IN (SELECT id FROM organizations) AND (
      SELECT true FROM ended_deliveries batch
      WHERE organization_id = start.id AND kind = 'batch' AND batch.id > after LIMIT 1
    )
    ON CONFLICT DO NOTHING`;
}

/** It comes last, when no batch with an erased event is pending, and none can become so. */
async function sweepSome(tx: Queryable, { id: operationId }: Row.Operation): Promise<boolean> {
  const sweeps = await tx.batchSweep.findMany({ where: { operationId }, take: SWEEPS_PER_STEP });
  for (const { organizationId, afterId } of sweeps) {
    const where = { operationId, organizationId };
    const last = await eraseBatchCopies(tx, organizationId, {
      after: afterId,
      limit: BATCHES_PER_SWEEP,
    });
    if (last === null) await tx.batchSweep.deleteMany({ where });
    else await tx.batchSweep.updateMany({ where, data: { afterId: last } });
  }
  return sweeps.length > 0;
}

export async function eraseSome(
  ctx: Context,
  tx: Queryable,
  operation: Row.Operation,
): Promise<boolean> {
  const hadEvents = await withdrawSome(ctx, tx, operation, async (events) => {
    const eventIds = events.map(({ eventId }) => eventId);
    await eraseContents(tx, eventIds);
    await eraseOwnCopies(tx, eventIds);
    await planSweeps(tx, operation, events);
  });
  return hadEvents || sweepSome(tx, operation);
}
