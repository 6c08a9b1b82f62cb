// All customers' attempts over time: how many, how many succeeded, how late, and why not.
import { z } from 'zod';
import { authorize, isCustomer, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { delayOfStep } from '@/lib/delivery';
import type { FailureCause } from '@/lib/destinations';
import { chartRanges, periodsOf, type ChartRange, type Period } from '@/lib/history';
import type { Row } from '@/lib/platform/database/database';
import { parseInput } from '@/lib/values/parse-input';

export const trafficQuery = z.object({ range: z.enum(chartRanges).catch('day') });

export interface TrafficCounts extends Record<Row.TrafficResult, number> {
  attempts: number;
  /** Null without attempts. */
  successRate: number | null;
  /** From publishing to delivery, within an eighth. Null if nothing new was delivered. */
  medianDelayMs: number | null;
  p95DelayMs: number | null;
}

export interface FailureGroup {
  cause: FailureCause;
  /** Of the answer, if one came. */
  status: number | null;
  attempts: number;
  /** Those that are failing now, and whose last attempt failed in this way. */
  endpoints: number;
}

export interface Traffic {
  range: ChartRange;
  /** Oldest first. The last is still filling. */
  bars: (Period & TrafficCounts)[];
  total: TrafficCounts;
  /** The most frequent first. */
  failures: FailureGroup[];
}

interface CountRow {
  /** Counts from 1. */
  period: number;
  result: Row.TrafficResult;
  delayStep: number | null;
  attempts: number;
}

function sumOf(rows: readonly CountRow[]): number {
  return rows.reduce((sum, row) => sum + row.attempts, 0);
}

/** `rows` are in the order of their delay. */
function delayAt(share: number, rows: readonly CountRow[]): number | null {
  let left = share * sumOf(rows.filter(({ delayStep }) => delayStep !== null));
  for (const { delayStep, attempts } of rows) {
    if (delayStep === null) continue;
    left -= attempts;
    if (left <= 0) return Math.round(delayOfStep(delayStep));
  }
  return null;
}

function addUp(rows: readonly CountRow[]): TrafficCounts {
  const count = (result: Row.TrafficResult): number =>
    sumOf(rows.filter((row) => row.result === result));
  const attempts = sumOf(rows);
  const delivered = count('delivered');
  return {
    attempts,
    delivered,
    retried: count('retried'),
    failed: count('failed'),
    successRate: attempts === 0 ? null : delivered / attempts,
    medianDelayMs: delayAt(0.5, rows),
    p95DelayMs: delayAt(0.95, rows),
  };
}

function readCounts(ctx: Context, starts: readonly Date[]): Promise<CountRow[]> {
  const times = starts.map((start) => start.toISOString());
  return ctx.db.$queryRaw<CountRow[]>`
    SELECT width_bucket(at, ${times}::timestamptz[]) AS period, result, delay_step AS "delayStep",
      sum(attempts)::float8 AS attempts
    FROM traffic_counts WHERE at >= ${starts[0]}
    GROUP BY 1, 2, 3 ORDER BY 3`;
}

async function readFailures(ctx: Context, from: Date | undefined): Promise<FailureGroup[]> {
  const groups = await ctx.db.trafficCount.groupBy({
    by: ['cause', 'status'],
    where: { at: { gte: from }, cause: { not: null } },
    _sum: { attempts: true },
    orderBy: [{ _sum: { attempts: 'desc' } }, { cause: 'asc' }, { status: 'asc' }],
  });
  const failing = await ctx.db.lane.groupBy({
    by: ['lastCause', 'lastStatus'],
    where: {
      failingSince: { not: null },
      endpoint: { pausedAt: null, deletedAt: null, organization: isCustomer },
    },
    _count: true,
  });
  return groups.map(({ cause, status, _sum }) => ({
    cause: cause as FailureCause,
    status,
    attempts: _sum.attempts ?? 0,
    endpoints:
      failing.find((each) => each.lastCause === cause && each.lastStatus === status)?._count ?? 0,
  }));
}

/** Reads stored counts, so its cost grows neither with traffic nor with endpoints. Tests are not counted. */
export async function getTraffic(
  ctx: Context,
  actor: Actor,
  query: unknown = {},
): Promise<Traffic> {
  authorize(actor, 'read_installation');
  const { range } = parseInput(trafficQuery, query);
  const periods = periodsOf(range, ctx.clock.now());
  const starts = periods.map(({ from }) => from);
  const [rows, failures] = await Promise.all([
    readCounts(ctx, starts),
    readFailures(ctx, starts[0]),
  ]);
  const bars = periods.map((period, index) => ({
    ...period,
    ...addUp(rows.filter((row) => row.period === index + 1)),
  }));
  return { range, bars, total: addUp(rows), failures };
}
