import { z } from 'zod';
import type { Actor } from '@/lib/domain/actor';
import { roomIn } from '@/lib/domain/admission';
import { parseInput, timeInput } from '@/lib/domain/parse-input';
import { can } from '@/lib/domain/permissions';
import { Refusal } from '@/lib/domain/refusal';
import { addMs } from '@/lib/domain/time';
import { Prisma, type Row } from '@/lib/infra/database';
import { reachEndpoint } from '../access/reach';
import type { Context } from '../context';
import { lockEndpoint, refuseIfPaused } from '../endpoints/lock-endpoint';
import { recordEndpointChange } from '../endpoints/record-endpoint-change';
import { readQuota } from '../publishing/quota';
import {
  recoverableDeliverySql,
  recoverableEventSql,
  weightSql,
  type Range,
} from './recoverable-sql';

export const recoverEndpointInput = z.strictObject({
  from: timeInput,
  to: timeInput.nullish().describe('Not included. By default, now.'),
  dry_run: z.boolean().default(false).describe('Only count.'),
});

export interface RecoveryCount {
  /** The events and summaries that will be sent. */
  count: number;
  /** Further events in the range that do not fit in this hour's quota, and stay as they are. */
  overQuota: number;
}

function toRange({ from, to }: z.output<typeof recoverEndpointInput>, now: Date): Range {
  if (to && to < from) {
    throw new Refusal('invalid_request', 'to: must not be before from.', {
      field: 'to',
      reason: 'range_reversed',
    });
  }
  const justAfterNow = addMs(now, 1);
  return { rangeFrom: from, rangeTo: to && to < justAfterNow ? to : justAfterNow, createdAt: now };
}

/** Leaves out what a recovery under way will take up, so that asking twice counts nothing twice. */
async function countRecoverable(
  ctx: Context,
  endpoint: Row.Endpoint,
  range: Range,
  usesQuota: boolean,
): Promise<RecoveryCount> {
  const running = await ctx.db.recovery.findMany({
    where: { endpointId: endpoint.id, status: 'running' },
  });
  const notYetTaken = (condition: (range: Range) => Prisma.Sql): Prisma.Sql =>
    Prisma.join([range, ...running].map(condition), ' AND NOT ');

  const [counted] = await ctx.db.$queryRaw<{ resent: number; unsent: number }[]>`
    SELECT
      (SELECT coalesce(sum(${weightSql}), 0)::int FROM deliveries
       WHERE endpoint_id = ${endpoint.id}::uuid AND ${notYetTaken(recoverableDeliverySql)}) AS resent,
      (SELECT count(*)::int FROM outcomes
       WHERE endpoint_id = ${endpoint.id}::uuid AND ${notYetTaken(recoverableEventSql)}) AS unsent`;
  const { resent = 0, unsent = 0 } = counted ?? {};

  const quota = await readQuota(ctx.db, ctx.products, endpoint.organizationId, ctx.clock.now());
  const room = usesQuota && endpoint.mode !== 'summary' ? roomIn(quota) : Infinity;
  const fitting = Math.min(unsent, room);
  return { count: resent + fitting, overQuota: unsent - fitting };
}

/** Counts what an endpoint has missed in a range of time, and has the worker send it. */
export async function recoverEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<RecoveryCount> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(recoverEndpointInput, input);
  refuseIfPaused(reached);

  const range = toRange(wanted, ctx.clock.now());
  const usesQuota = reached.environment === 'live' && !can(actor, 'recover_past_quota');
  const counted = await countRecoverable(ctx, reached, range, usesQuota);
  if (wanted.dry_run || counted.count === 0) return counted;

  const recovery = await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    refuseIfPaused(endpoint);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_recovered', {
      count: counted.count,
      from: range.rangeFrom.toISOString(),
      to: range.rangeTo.toISOString(),
    });
    return tx.recovery.create({
      data: { ...range, endpointId: endpoint.id, usesQuota, total: counted.count },
    });
  });
  await ctx.queue.wake('recover', recovery.id);
  return counted;
}
