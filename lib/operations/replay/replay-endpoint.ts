import { reachEndpoint, type Actor, type EndpointWithOrganization } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { lockEndpoint, lockHistory, refuseIfPaused } from '@/lib/delivery';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { newUuid, timeOfEventId } from '@/lib/values/ids';
import { parseInput } from '@/lib/values/parse-input';
import { auditDetailsOf, createOperation, wakeOperation, type Started } from '../operation';
import { readRoom, usesQuotaAt } from '../quota';
import { pinEvents, previewEvents } from '../selected-events';
import { narrow, selectEventsAt, selectionInput, type Selected } from '../selection';
import { narrowToTaken } from './taken-events';

export interface ReplayStarted extends Started {
  /** Further selected events that do not fit in this hour's quota, and stay as they are. */
  overQuota: number;
  /** When the first of those was received, which is where a later replay can go on. */
  restFrom: Date | null;
}

interface Fitted extends Pick<ReplayStarted, 'overQuota' | 'restFrom'> {
  selected: Selected;
}

/** The oldest events that fit in this hour's quota, beside what is under way and will use it too. */
async function fitInQuota(
  ctx: Context,
  db: Queryable,
  endpoint: EndpointWithOrganization,
  selected: Selected,
): Promise<Fitted> {
  const { _sum: underWay } = await db.operation.aggregate({
    where: { organizationId: endpoint.organizationId, status: 'running', usesQuota: true },
    _sum: { total: true, done: true },
  });
  const promised = Math.max(0, (underWay.total ?? 0) - (underWay.done ?? 0));
  const room = Math.max(0, (await readRoom(ctx, db, endpoint)) - promised);
  if (room === Infinity) return { selected, overQuota: 0, restFrom: null };

  const [{ count, first }] = await db.$queryRaw<[{ count: number; first: string | null }]>`
    SELECT count(*)::int AS count, min(id) AS first
    FROM (SELECT events.id FROM events WHERE ${selected.where} ORDER BY 1 OFFSET ${room}) rest`;
  if (first === null) return { selected, overQuota: 0, restFrom: null };
  return {
    selected: narrow(selected, Prisma.sql`events.id < ${first}`),
    overQuota: count,
    restFrom: timeOfEventId(first),
  };
}

/** Counts the selected events that an endpoint takes today, and has the worker send them to it. */
export async function replayEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown = {},
): Promise<ReplayStarted> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(selectionInput, input);
  const asked = await selectEventsAt(ctx, actor, reached, wanted);
  refuseIfPaused(reached);
  const taken = await narrowToTaken(ctx.db, reached, asked);

  const usesQuota = usesQuotaAt(reached, actor);
  const fit = async (db: Queryable): Promise<Fitted> =>
    usesQuota
      ? fitInQuota(ctx, db, reached, taken)
      : { selected: taken, overQuota: 0, restFrom: null };

  if (wanted.dry_run) {
    const { selected, ...rest } = await fit(ctx.db);
    return { ...(await previewEvents(ctx.db, selected)), ...rest, operationId: null };
  }

  const { operation, ...rest } = await ctx.db.$transaction(async (tx) => {
    // Two who ask at once count in turn. Publishing does not wait for this lock, nor for the count.
    await lockHistory(tx, reached.organizationId);
    const { selected, ...left } = await fit(tx);
    const operationId = newUuid(ctx.clock.now());
    const total = await pinEvents(tx, operationId, selected);

    const { endpoint } = await lockEndpoint(tx, reached);
    refuseIfPaused(endpoint);
    const operation = await createOperation(ctx, tx, actor, {
      ...{ id: operationId, kind: 'replay', total },
      ...{ ...selected.bounds, endpointId: endpoint.id, usesQuota },
    });
    if (operation.total > 0) {
      const details = auditDetailsOf(operation, wanted);
      await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_replayed', details);
    }
    return { operation, ...left };
  });
  return { ...(await wakeOperation(ctx, operation)), ...rest };
}
